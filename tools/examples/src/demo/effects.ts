// What the demo and the playground do with each operator. Every function takes and gives plain images.
import { conv2d } from '@visionops/conv2d';
import { conv2dTranspose } from '@visionops/conv2d-transpose';
import type { Device, Tensor } from '@visionops/core';
import { deformableConv2d } from '@visionops/deformable-conv';
import { roiAlign, roiPool } from '@visionops/roi-pooling';
import { temporalShift } from '@visionops/temporal-shift';
import { type Box, CHANNELS, type Image, type Size, withMargin } from './image.js';
import { type Result, runOnImages } from './run.js';

const layout = 'NHWC';
const DEPTHWISE = { layout, groups: CHANNELS, padding: 'same' } as const;

/** A 3×3 kernel, row by row, and the grey level that a sum of zero is shown as. */
export interface Filter {
  readonly taps: readonly number[];
  readonly level?: number;
}

/** Correlates each colour with the same 3×3 `taps`, `dilation` pixels apart, and adds `level`. */
export function filter(
  device: Device,
  image: Image,
  { taps, level = 0 }: Filter,
  dilation: number,
): Promise<Result> {
  return runOnImages(device, [image], (x) => {
    const bias = device.tensor([level, level, level], [CHANNELS]);
    return conv2d(x, forEachColour(device, taps), { ...DEPTHWISE, dilation, bias });
  });
}

/** Enlarges by `stride`: every pixel adds a stamp of its colour, weighted by `profile` along both axes. */
export function enlarge(
  device: Device,
  image: Image,
  profile: readonly number[],
  stride: number,
): Promise<Result> {
  const taps = profile.flatMap((down) => profile.map((across) => down * across));
  // Without a margin the rim would lack its neighbours' stamps, and be dark.
  const stamp = (x: Tensor<'float32'>): Tensor<'float32'> =>
    conv2dTranspose(x, forEachColour(device, taps), { ...DEPTHWISE, stride });
  return runOnImages(device, [withMargin(image, 1)], stamp, stride);
}

/** The depthwise weight that gives every colour the same square of `taps`. */
function forEachColour(device: Device, taps: readonly number[]): Tensor<'float32'> {
  const side = Math.sqrt(taps.length);
  return device.tensor([...taps, ...taps, ...taps], [CHANNELS, 1, side, side]);
}

/** Twists the largest disc in `box`, by `angle` radians in the middle and by nothing at the rim. */
export function swirl(
  device: Device,
  image: Image,
  angle: number,
  box: Box = { left: 0, top: 0, width: image.width, height: image.height },
): Promise<Result> {
  const offsets = swirlOffsets(image, box, angle);
  return runOnImages(device, [image], (x) => {
    // A 1x1 identity kernel leaves only the sampling: each pixel is read from where its offset points.
    const identity = device.tensor([1, 0, 0, 0, 1, 0, 0, 0, 1], [CHANNELS, CHANNELS, 1, 1]);
    const offset = device.tensor(offsets, [1, image.height, image.width, 2]);
    return deformableConv2d(x, offset, identity, { layout });
  });
}

function swirlOffsets({ width, height }: Size, box: Box, angle: number): Float32Array {
  const offsets = new Float32Array(height * width * 2);
  const radius = Math.min(box.width, box.height) / 2;
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      const y = row - box.top - (box.height - 1) / 2;
      const x = column - box.left - (box.width - 1) / 2;
      const turn = angle * Math.max(0, 1 - Math.hypot(x, y) / radius) ** 2;
      const at = (row * width + column) * 2;
      offsets[at] = x * Math.sin(turn) + y * Math.cos(turn) - y;
      offsets[at + 1] = x * Math.cos(turn) - y * Math.sin(turn) - x;
    }
  }
  return offsets;
}

/** Each box as `bins` by `bins` maxima. */
export function poolBoxes(
  device: Device,
  image: Image,
  boxes: readonly Box[],
  bins: number,
): Promise<Result> {
  // roiPool's far corner is the last pixel inside the box.
  const rois = boxes.flatMap((b) => [0, b.left, b.top, b.left + b.width - 1, b.top + b.height - 1]);
  return runOnImages(device, [image], (x) =>
    roiPool(x, device.tensor(rois, [boxes.length, 5]), { layout, outputSize: bins }),
  );
}

/** Each box as `bins` by `bins` means of bilinear samples. */
export function alignBoxes(
  device: Device,
  image: Image,
  boxes: readonly Box[],
  bins: number,
): Promise<Result> {
  // roiAlign's far corner is the box's outer edge.
  const rois = boxes.flatMap((b) => [0, b.left, b.top, b.left + b.width, b.top + b.height]);
  return runOnImages(device, [image], (x) =>
    roiAlign(x, device.tensor(rois, [boxes.length, 5]), { layout, outputSize: bins }),
  );
}

/** Gives each frame the previous frame's red and the next frame's green. */
export function shiftColours(device: Device, clip: readonly Image[]): Promise<Result> {
  return runOnImages(device, clip, (x) =>
    temporalShift(x, { layout, segments: clip.length, foldDiv: CHANNELS }),
  );
}
