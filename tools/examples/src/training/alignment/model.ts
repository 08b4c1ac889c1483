// Offsets as a pyramid of grids, learnt through a deformable convolution.
import { conv2dTranspose } from '@visionops/conv2d-transpose';
import type { Device } from '@visionops/core';
import { deformableConv2d } from '@visionops/deformable-conv';
import { CHANNELS, type Image, type Size } from '../../demo/image.js';
import { type Floats, fit, type Schedule, type Weights } from '../fit.js';
import { layout, toTensor, toValues, transform } from '../images.js';
import type { Field } from './motion.js';

/** Pixels between a grid's points. Coarse grids pull whole regions past the false matches in fine texture. */
const SPACINGS = [128, 64, 32, 16];

/** The most pixels that a point moves in a step. Fine grids go slowly, so that the coarse ones lead. */
const rateOf = (spacing: string): number => Number(spacing) / 400;

/** How many points of a grid cover an axis of `size` pixels. */
function pointsOver(size: number, spacing: number): number {
  return Math.ceil((size - 1) / spacing) + 1;
}

/** Grids of zeros, by spacing: no motion. */
export function initialGrids(device: Device, { width, height }: Size): Weights {
  const grid = (spacing: number): Floats =>
    device.zeros([1, pointsOver(height, spacing), pointsOver(width, spacing), 2]);
  return Object.fromEntries(SPACINGS.map((spacing) => [spacing, grid(spacing)]));
}

/** Interpolates each grid bilinearly onto the next and adds that, down to an offset per pixel. */
function offsetsOf(grids: Weights, { width, height }: Size): Floats {
  let field = grids[SPACINGS[0]];
  for (let spacing = SPACINGS[0] / 2; spacing >= 1; spacing /= 2) {
    const tent = [1, 2, 1, 2, 4, 2, 1, 2, 1].map((tap) => tap / 4);
    const weight = field.device.tensor([...tent, ...tent], [2, 1, 3, 3]);
    const [bottom, right] = [height, width].map(
      (size, axis) => 2 * field.shape[axis + 1] - pointsOver(size, spacing),
    );
    const padding = { top: 1, left: 1, bottom, right };
    field = conv2dTranspose(field, weight, {
      layout,
      stride: 2,
      groups: 2,
      padding,
      residual: grids[spacing],
    });
  }
  return field;
}

/** A 1x1 identity kernel leaves only the sampling: each pixel is read from where its offset points. */
function warp(x: Floats, offset: Floats): Floats {
  const identity = x.device.tensor([1, 0, 0, 0, 1, 0, 0, 0, 1], [CHANNELS, CHANNELS, 1, 1]);
  return deformableConv2d(x, offset, identity, { layout });
}

/** Changes `grids` so that they move `first` onto `second`. */
export async function train(
  device: Device,
  grids: Weights,
  [first, second]: readonly Image[],
  schedule: Schedule,
): Promise<number[]> {
  using x = toTensor(device, [first]);
  const batch = { predict: (grids: Weights) => warp(x, offsetsOf(grids, first)), target: toValues([second]) };
  return await fit(grids, () => batch, rateOf, schedule);
}

/** The field that `grids` stand for, and `frame` moved by it. */
export async function align(
  device: Device,
  grids: Weights,
  frame: Image,
): Promise<{ field: Field; aligned: Image }> {
  const { width, height } = frame;
  using offset = device.scope(() => offsetsOf(grids, frame));
  const aligned = await transform(device, frame, (x) => warp(x, offset));
  return { field: { width, height, offsets: await offset.read() }, aligned };
}
