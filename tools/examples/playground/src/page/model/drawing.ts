// Colours the image in a tensor.
import { CHANNELS, type Image, type Size } from '../../../../src/demo/image.js';
import type { Planes } from './planes.js';
import { formatRange, type Range, summarise } from './summary.js';

/**
 * Three channels as colours or one as grey, one whose values are classes, the index of the largest channel, the
 * largest itself, or one channel by its number.
 */
export type Shown = 'colour' | 'classes' | 'argmax' | 'max' | number;

export interface Drawing {
  readonly image: Image;
  /** What its colours stand for. */
  readonly legend: string;
}

type Numbers = ArrayLike<number>;
type Colour = readonly number[];

/** From dark to bright. */
const HEAT: readonly Colour[] = [
  [8, 6, 30],
  [88, 20, 112],
  [190, 56, 82],
  [248, 142, 20],
  [252, 252, 180],
];
/** The usual ranges of a picture's levels. A network's own picture may overshoot one by `OVERSHOOT` of its length. */
const PICTURE_RANGES: readonly Range[] = [
  { least: 0, most: 1 },
  { least: -1, most: 1 },
  { least: 0, most: 255 },
];
const OVERSHOOT = 0.2;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

function paint({ width, height }: Size, levelAt: (pixel: number, colour: number) => number): Image {
  const pixels = new Uint8ClampedArray(width * height * CHANNELS);
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (let colour = 0; colour < CHANNELS; colour++)
      pixels[pixel * CHANNELS + colour] = levelAt(pixel, colour);
  }
  return { width, height, pixels };
}

function pictureRange(actual: Range): Range {
  const fits = ({ least, most }: Range): boolean => {
    const slack = OVERSHOOT * (most - least);
    // Values that are all near its black were not meant for this range.
    return actual.least >= least - slack && actual.most <= most + slack && actual.most >= least + slack / 4;
  };
  return PICTURE_RANGES.find(fits) ?? actual;
}

function inColour(numbers: Numbers, planes: Planes, isBgr: boolean): Drawing {
  const range = pictureRange(summarise(numbers));
  const scale = 255 / (range.most - range.least || 1);
  const order = planes.channels === 1 ? 'grey' : isBgr ? 'BGR' : 'RGB';
  const channels = { grey: [0, 0, 0], RGB: [0, 1, 2], BGR: [2, 1, 0] }[order];
  const image = paint(planes, (pixel, colour) => {
    const value = numbers[pixel * planes.pixelStride + channels[colour] * planes.channelStride];
    return scale * (value - range.least);
  });
  return { image, legend: `${order}, black to white: ${formatRange(range)}` };
}

function asHeat(values: Numbers, size: Size): Drawing {
  const range = summarise(values);
  const scale = (HEAT.length - 1) / (range.most - range.least || 1);
  const image = paint(size, (pixel, colour) => {
    const place = Math.min(Math.max(scale * (values[pixel] - range.least), 0), HEAT.length - 1) || 0;
    const below = Math.min(Math.floor(place), HEAT.length - 2);
    return HEAT[below][colour] + (place - below) * (HEAT[below + 1][colour] - HEAT[below][colour]);
  });
  return { image, legend: `dark to bright: ${formatRange(range)}` };
}

/** Class 0, which is mostly the background, is black. Neighbouring classes are far apart in hue. */
function asClasses(classes: Numbers, size: Size): Image {
  return paint(size, (pixel, colour) => {
    const hue = classes[pixel] * GOLDEN_ANGLE + (2 * Math.PI * colour) / CHANNELS;
    return classes[pixel] === 0 ? 0 : 150 + 100 * Math.cos(hue);
  });
}

/** The largest of the channels from `first` to `last` at each pixel, and which that is. */
function largestOf(
  numbers: Numbers,
  planes: Planes,
  first: number,
  last: number,
): [Float64Array, Uint32Array] {
  const { width, height, pixelStride, channelStride } = planes;
  const values = new Float64Array(width * height);
  const indices = new Uint32Array(width * height);
  for (let channel = first; channel <= last; channel++) {
    for (let pixel = 0; pixel < values.length; pixel++) {
      const value = numbers[pixel * pixelStride + channel * channelStride];
      if (channel > first && !(value > values[pixel])) continue;
      values[pixel] = value;
      indices[pixel] = channel;
    }
  }
  return [values, indices];
}

export function drawingOf(numbers: Numbers, planes: Planes, shown: Shown, isBgr: boolean): Drawing {
  if (shown === 'colour') return inColour(numbers, planes, isBgr);
  if (shown === 'classes') return { image: asClasses(numbers, planes), legend: 'a colour for each value' };
  const [first, last] = typeof shown === 'number' ? [shown, shown] : [0, planes.channels - 1];
  const [values, indices] = largestOf(numbers, planes, first, last);
  if (shown === 'argmax') return { image: asClasses(indices, planes), legend: 'a colour for each channel' };
  return asHeat(values, planes);
}
