// What the demo does with each operator. Every function takes and gives plain images.
import type { Device } from '@visionops/core';
import { deformableConv2d } from '@visionops/deformable-conv';
import { roiAlign, roiPool } from '@visionops/roi-pooling';
import { temporalShift } from '@visionops/temporal-shift';
import { createUpscaler, loadUpscalerWeights } from '../upscaler.js';
import { type Box, CHANNELS, type Image, type Size, withMargin } from './image.js';
import { type Result, runOnImages } from './run.js';

const layout = 'NHWC';
const UPSCALER_MARGIN = 4;

/** Doubles the width and height with the pretrained network. */
export async function upscale(device: Device, image: Image): Promise<Result> {
  const upscaler = createUpscaler(device, await loadUpscalerWeights());
  try {
    // The network pads with zeros, which turns a tiny image black; a margin keeps them away from it.
    const result = await runOnImages(device, [withMargin(image, UPSCALER_MARGIN)], upscaler.upscale);
    return { ...result, images: [withMargin(result.images[0], -2 * UPSCALER_MARGIN)] };
  } finally {
    upscaler.dispose();
  }
}

/** Twists the largest centred disc, by `angle` radians in the middle and by nothing at the rim. */
export function swirl(device: Device, image: Image, angle: number): Promise<Result> {
  const offsets = swirlOffsets(image, angle);
  return runOnImages(device, [image], (x) => {
    // A 1x1 identity kernel leaves only the sampling: each pixel is read from where its offset points.
    const identity = device.tensor([1, 0, 0, 0, 1, 0, 0, 0, 1], [CHANNELS, CHANNELS, 1, 1]);
    const offset = device.tensor(offsets, [1, image.height, image.width, 2]);
    return deformableConv2d(x, offset, identity, { layout });
  });
}

function swirlOffsets({ width, height }: Size, angle: number): Float32Array {
  const offsets = new Float32Array(height * width * 2);
  const radius = Math.min(width, height) / 2;
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      const y = row - (height - 1) / 2;
      const x = column - (width - 1) / 2;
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
