/** Something to run a model on. */
import type { Device, DType, Tensor } from '@visionops/core';
import { cast, round } from '@visionops/elementwise';
import { fromPixels } from '@visionops/io';
import type { ValueSpec } from '@visionops/onnx';
import { expand } from '@visionops/rearrange';
import { randomLcg } from 'd3-random';
import type { Image, Size } from '../demo/image.js';
import { holdsLevels, imageAxes, photoChannels, shapeFor } from './shapes.js';

/** Past this, a declared size is more likely damage than an input. */
const MAX_ELEMENTS = 2 ** 28;

export interface Input {
  readonly tensor: Tensor;
  /** What it holds. */
  readonly source: 'the photo' | 'noise' | 'ones';
}

/** How a photo becomes a model's input. */
export interface Preparation {
  /** Of floats. Bytes always have their whole range. */
  readonly range: 'unit' | 'signed' | 'imagenet' | 'bytes';
  readonly order: 'RGB' | 'BGR';
  readonly fit: 'stretch' | 'cover' | 'letterbox';
}

type Level = readonly [mean: number, std: number];

const PLAIN: Preparation = { range: 'unit', order: 'RGB', fit: 'stretch' };
const IMAGENET: Readonly<Record<string, Level>> = {
  R: [0.485, 0.229],
  G: [0.456, 0.224],
  B: [0.406, 0.225],
  L: [0.449, 0.226],
  A: [0, 1],
};
const LEVELS = { unit: [0, 1], signed: [0.5, 0.5], bytes: [0, 1 / 255] } as const;
/** What the YOLO family pads with. */
const LETTERBOX_GREY = 114;

function levelOf(channel: string, dtype: DType, { range }: Preparation): Level {
  if (dtype === 'uint8') return LEVELS.bytes;
  if (dtype === 'int8') return [128 / 255, 1 / 255];
  return range === 'imagenet' ? IMAGENET[channel] : LEVELS[range];
}

/** The photo at the size of `shape`, for each of its batch or frames, unless that is no image's shape. */
function fromPhoto(
  device: Device,
  { pixels: data, width, height }: Image,
  shape: readonly number[],
  dtype: DType,
  preparation: Preparation,
): Tensor | undefined {
  const { order, fit } = preparation;
  const axes = imageAxes(shape);
  const channels = ({ 1: 'L', 3: order, 4: `${order}A` } as const)[photoChannels(dtype, shape)];
  if (!axes || !channels) return undefined;
  const levels = Array.from(channels, (channel) => levelOf(channel, dtype, preparation));
  const x = fromPixels(
    device,
    { data, width, height },
    {
      channels,
      layout: axes.channels > axes.width ? 'NHWC' : 'NCHW',
      size: [shape[axes.height], shape[axes.width]],
      fit,
      background: LETTERBOX_GREY,
      like: 'pillow',
      mean: levels.map(([mean]) => mean),
      std: levels.map(([, std]) => std),
    },
  );
  // A cast would cut off a level that float32 has left just short of its integer.
  return expand((dtype.startsWith('float') ? x : round(x)).reshape(shape.slice(-3)), { shape });
}

/** The photo if `spec` is an image's. Otherwise floats and bytes are noise, and other types are 1. */
export function makeInput(
  device: Device,
  spec: ValueSpec,
  size: Size,
  photo: Image | undefined,
  preparation: Preparation = PLAIN,
): Input {
  const { dtype } = spec;
  const shape = shapeFor(spec, size);
  const count = shape.reduce((product, each) => product * each, 1);
  if (count > MAX_ELEMENTS) throw new Error(`an input of [${shape.join(', ')}] is too large to try`);
  const picture = photo && fromPhoto(device, photo, shape, dtype, preparation);
  if (picture) return { tensor: cast(picture, { dtype }), source: 'the photo' };
  const isNoise = holdsLevels(dtype);
  const random = randomLcg(1);
  const [mean, std] = levelOf('L', dtype, preparation);
  const values = new Float32Array(count).map(() => (isNoise ? (random() - mean) / std : 1));
  return { tensor: cast(device.tensor(values, shape), { dtype }), source: isNoise ? 'noise' : 'ones' };
}
