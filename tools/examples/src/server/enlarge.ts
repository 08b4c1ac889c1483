// From an image file to a PNG of twice the size. sharp and the device do the long work on their own threads.
import type { Device } from '@visionops/core';
import sharp from 'sharp';
import { CHANNELS, type Image } from '../demo/image.js';
import { runOnImages } from '../demo/run.js';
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
async function decode(file: Uint8Array): Promise<Image> {
  const decoder = sharp(file, { autoOrient: true, failOn: 'error', limitInputPixels: false });
  const { width, height } = (await decoder.metadata().catch(unreadable)).autoOrient;
  if (Math.max(width, height) > MAX_SIDE)
    throw new Refusal(413, `the image is ${width}x${height}; a side may have ${MAX_SIDE} pixels`);
  const bytes = await decoder
    .flatten({ background: 'white' })
    .toColourspace('srgb')
    .extend({ top: MARGIN, bottom: MARGIN, left: MARGIN, right: MARGIN, extendWith: 'copy' })
    .raw()
    .toBuffer()
    .catch(unreadable);
  return { width: width + 2 * MARGIN, height: height + 2 * MARGIN, pixels: new Uint8ClampedArray(bytes) };
}

export async function enlarge(device: Device, upscaler: Upscaler, file: Uint8Array): Promise<Buffer> {
  const { images } = await runOnImages(device, [await decode(file)], upscaler.upscale, 2 * MARGIN);
  const [{ pixels, ...size }] = images;
  return sharp(pixels, { raw: { ...size, channels: CHANNELS } })
    .png()
    .toBuffer();
}
