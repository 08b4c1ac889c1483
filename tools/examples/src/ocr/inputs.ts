/** What the three models take, made on the device. They were trained on BGR. */
import type { Device, Tensor } from '@visionops/core';
import { fromPixels } from '@visionops/io';
import { pad } from '@visionops/rearrange';
import { gridSample, resize } from '@visionops/resample';
import type { Image } from '../demo/image.js';
import { pointIn, type RotatedBox } from './geometry.js';

export type Floats = Tensor<'float32'>;

/** The detector halves its input five times. A larger one finds smaller print, and takes longer. */
const DETECTOR = { multiple: 32, shortest: 320, longest: 1280 };
const IMAGENET = { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] };

const LINE_HEIGHT = 48;
/** Large print is sampled this many times finer at most, and then filtered down. */
const MAX_OVERSAMPLING = 4;
export const DIRECTION_WIDTH = 192;
/** Lines are padded to a few widths, since each new width costs a plan. The longest are squeezed. */
const RECOGNISER = { multiple: 160, narrowest: 320, widest: 2560 };

function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function detectorInput(device: Device, { pixels: data, width, height }: Image): Floats {
  const { multiple, shortest, longest } = DETECTOR;
  const side = Math.max(width, height);
  const scale = clamp(side, shortest, longest) / side;
  const size = [height, width].map((each) => multiple * Math.max(1, Math.round((each * scale) / multiple)));
  return fromPixels(device, { data, width, height }, { size, channels: 'BGR', ...IMAGENET });
}

/** The image from -1 to 1, for `lineInput`. */
export function pageOf(device: Device, { pixels: data, width, height }: Image): Floats {
  return fromPixels(device, { data, width, height }, { channels: 'BGR', mean: 0.5, std: 0.5 });
}

function naturalWidth({ length, height }: RotatedBox): number {
  return Math.ceil((LINE_HEIGHT * length) / height);
}

export function recogniserWidth(box: RotatedBox): number {
  const { multiple, narrowest, widest } = RECOGNISER;
  return clamp(multiple * Math.ceil(naturalWidth(box) / multiple), narrowest, widest);
}

/** Where each pixel of a level copy of `box` lies on the page, from -1 to 1. */
function gridOver({ device, shape }: Floats, box: RotatedBox, rows: number, columns: number): Floats {
  const [, , height, width] = shape;
  const grid = new Float32Array(2 * rows * columns);
  for (let row = 0; row < rows; row++) {
    const down = (row + 0.5) / rows;
    const [[startX, startY], [endX, endY]] = [pointIn(box, 0, down), pointIn(box, 1, down)];
    for (let column = 0; column < columns; column++) {
      const along = (column + 0.5) / columns;
      const at = 2 * (row * columns + column);
      grid[at] = (2 * (startX + along * (endX - startX))) / width - 1;
      grid[at + 1] = (2 * (startY + along * (endY - startY))) / height - 1;
    }
  }
  return device.tensor(grid, [1, rows, columns, 2]);
}

/** The line in `box`, level, and padded or squeezed to `width`. */
export function lineInput(page: Floats, box: RotatedBox, width: number): Floats {
  const columns = Math.min(naturalWidth(box), width);
  const fineness = Math.min(Math.ceil(box.height / LINE_HEIGHT), MAX_OVERSAMPLING);
  const grid = gridOver(page, box, fineness * LINE_HEIGHT, fineness * columns);
  const fine = gridSample(page, grid, { paddingMode: 'border' });
  const line = resize(fine, { size: [LINE_HEIGHT, columns], mode: 'bilinear', antialias: true });
  return pad(line, { padding: [[0, width - columns]] });
}
