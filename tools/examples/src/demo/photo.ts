import { readFile } from 'node:fs/promises';
import sharp, { type Metadata, type Sharp } from 'sharp';
import type { Photo, Size } from './image.js';

/**
 * Nothing in a file of floats says what white is, and sharp would take 255 for grey and 1 for colour. Here it is 1,
 * or the largest finite value if that is more. Alpha has a scale of its own.
 */
async function floatsAsBytes(decoder: Sharp, { space }: Metadata): Promise<Sharp> {
  const { data, info } = await decoder
    .pipelineColourspace(space)
    .toColourspace(space)
    .raw({ depth: 'float' })
    .toBuffer({ resolveWithObject: true });
  const { width, height, channels } = info;
  const values = new Float32Array(data.buffer, data.byteOffset, width * height * channels);
  const largest = { colour: 1, alpha: 1 };
  const kindAt = (i: number): keyof typeof largest => (i % channels === 3 ? 'alpha' : 'colour');
  values.forEach((value, i) => {
    if (Number.isFinite(value) && value > largest[kindAt(i)]) largest[kindAt(i)] = value;
  });
  const bytes = new Uint8ClampedArray(values.length).map((_, i) => (255 * values[i]) / largest[kindAt(i)]);
  return sharp(bytes, { raw: { width, height, channels } });
}

/** Decodes a photo to upright 8-bit sRGB, with transparency over white, no larger than `limit`. */
export async function readPhoto(path: string, limit: Size): Promise<Photo> {
  try {
    // Many cameras write files that decode whole but with warnings, which sharp refuses by default.
    const decoder = sharp(await readFile(path), { autoOrient: true, failOn: 'error' });
    const metadata = await decoder.metadata();
    const { autoOrient: original, depth } = metadata;
    const image = depth === 'float' || depth === 'double' ? await floatsAsBytes(decoder, metadata) : decoder;
    const { data, info } = await image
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
