// Offsets as a sum of coarse and fine grids, learnt through a deformable convolution.
import type { Device } from '@visionops/core';
import { deformableConv2d } from '@visionops/deformable-conv';
import { add, mul } from '@visionops/elementwise';
import { resize } from '@visionops/resample';
import { mseLoss } from '@visionops/train';
import { CHANNELS, type Image, type Size } from '../../demo/image.js';
import { type Floats, fit, type Schedule, type Weights } from '../fit.js';
import { layout, toTensor, transform } from '../images.js';
import type { Field } from './motion.js';

/** Pixels between a grid's points. Coarse grids pull whole regions past the false matches in fine texture. */
const SPACINGS = [128, 64, 32, 16];
/** A grid's unit is its spacing, so fine grids go slowly and the coarse ones lead. */
const LEARNING_RATE = 1 / 400;

/** Grids of zeros, by spacing: no motion. */
export function initialGrids(device: Device, { width, height }: Size): Weights {
  const grid = (spacing: number): Floats =>
    device.zeros([1, Math.ceil(height / spacing) + 1, Math.ceil(width / spacing) + 1, 2]);
  return Object.fromEntries(SPACINGS.map((spacing) => [spacing, grid(spacing)]));
}

function offsetsOf(grids: Weights, { width, height }: Size): Floats {
  const options = { layout, size: [height, width], mode: 'bilinear', alignCorners: true } as const;
  const fields = SPACINGS.map((spacing) => resize(mul(grids[spacing], spacing), options));
  return fields.reduce((sum, field) => add(sum, field));
}

/** A 1x1 identity kernel leaves only the sampling: each pixel is read from where its offset points. */
function warp(x: Floats, offset: Floats): Floats {
  const identity = x.device.tensor([1, 0, 0, 0, 1, 0, 0, 0, 1], [CHANNELS, CHANNELS, 1, 1]);
  return deformableConv2d(x, offset, identity, { layout });
}

/** Changes `grids` so that they move `first` onto `second`. */
export async function train(
  grids: Weights,
  first: Image,
  second: Image,
  schedule: Schedule,
): Promise<number[]> {
  using x = toTensor(schedule.device, [first]);
  using target = toTensor(schedule.device, [second]);
  return await fit(
    grids,
    (grids) => mseLoss(warp(x, offsetsOf(grids, first)), target),
    LEARNING_RATE,
    schedule,
  );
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
