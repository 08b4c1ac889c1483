// Apart from the other effects, because it reads its weights from disk and they also run in browsers.
import type { Device } from '@visionops/core';
import { createUpscaler, loadUpscalerWeights } from '../upscaler.js';
import { type Image, withMargin } from './image.js';
import { type Result, runOnImages } from './run.js';

export const UPSCALER_MARGIN = 4;

/** Doubles the width and height with the pretrained network. */
export async function upscale(device: Device, image: Image): Promise<Result> {
  const upscaler = createUpscaler(device, await loadUpscalerWeights());
  try {
    // The network pads with zeros, which turns a tiny image black; a margin keeps them away from it.
    return await runOnImages(
      device,
      [withMargin(image, UPSCALER_MARGIN)],
      upscaler.upscale,
      2 * UPSCALER_MARGIN,
    );
  } finally {
    upscaler.dispose();
  }
}
