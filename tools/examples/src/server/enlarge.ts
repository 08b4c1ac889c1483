// From an image file to a PNG of twice the size. sharp and the device do the long work on their own threads.
import type { Device } from '@visionops/core';
import sharp from 'sharp';
import { CHANNELS, type Size } from '../demo/image.js';
import { UPSCALER_MARGIN as MARGIN } from '../demo/upscale.js';
import type { Upscaler } from '../upscaler.js';
import { MAX_SIDE, Refusal } from './limits.js';

// Strangers' files reach only these decoders, and none is kept.
sharp.block({ operation: ['VipsForeignLoad'] });
sharp.unblock({ operation: ['Png', 'Jpeg', 'Webp'].map((format) => `VipsForeignLoad${format}Buffer`) });
sharp.cache(false);

function unreadable(): never {
  throw new Refusal(400, 'the body must be a whole PNG, JPEG or WebP file');
}

/** Upright RGB, with its edge repeated for a margin. */
async function decode(file: Uint8Array): Promise<Size & { pixels: Uint8Array }> {
  const decoder = sharp(file, { autoOrient: true, failOn: 'error', limitInputPixels: false });
  const { width, height } = (await decoder.metadata().catch(unreadable)).autoOrient;
  if (Math.max(width, height) > MAX_SIDE)
    throw new Refusal(413, `the image is ${width}x${height}; a side may have ${MAX_SIDE} pixels`);
  const pixels = await decoder
    .flatten({ background: 'white' })
    .toColourspace('srgb')
    .extend({ top: MARGIN, bottom: MARGIN, left: MARGIN, right: MARGIN, extendWith: 'copy' })
    .raw()
    .toBuffer()
    .catch(unreadable);
  return { width, height, pixels };
}

export async function enlarge(device: Device, upscaler: Upscaler, file: Uint8Array): Promise<Buffer> {
  const { width, height, pixels } = await decode(file);
  const shape = [1, height + 2 * MARGIN, width + 2 * MARGIN, CHANNELS];
  using y = device.scope(() => upscaler.upscale(device.tensor(new Float32Array(pixels), shape)));
  const levels = new Uint8ClampedArray(await y.read());
  return sharp(levels, { raw: { height: y.shape[1], width: y.shape[2], channels: CHANNELS } })
    .extract({ left: 2 * MARGIN, top: 2 * MARGIN, width: 2 * width, height: 2 * height })
    .png()
    .toBuffer();
}
