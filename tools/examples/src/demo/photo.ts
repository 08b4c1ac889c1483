import { readFile } from 'node:fs/promises';
import sharp from 'sharp';
import type { Photo, Size } from './image.js';

/** Decodes a photo to upright 8-bit sRGB, with transparency over white, no larger than `limit`. */
export async function readPhoto(path: string, limit: Size): Promise<Photo> {
  try {
    // Many cameras write files that decode whole but with warnings, which sharp refuses by default.
    const decoder = sharp(await readFile(path), { autoOrient: true, failOn: 'error' });
    const { autoOrient: original } = await decoder.metadata();
    const { data, info } = await decoder
      .resize({ ...limit, fit: 'inside', withoutEnlargement: true })
      .flatten({ background: 'white' })
      .toColourspace('srgb')
      .raw()
      .toBuffer({ resolveWithObject: true });
    return { width: info.width, height: info.height, pixels: new Uint8ClampedArray(data), original };
  } catch (cause) {
    throw new Error(`cannot read ${path} as an image: ${(cause as Error).message}`, { cause });
  }
}
