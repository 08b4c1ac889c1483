// The photographs, and their way into tensors and back.
import { fileURLToPath } from 'node:url';
import type { Device } from '@visionops/core';
import { fromPixels, toPixels } from '@visionops/io';
import sharp from 'sharp';
import { CHANNELS, crop, type Image } from '../demo/image.js';
import { readPhoto } from '../demo/photo.js';
import type { Floats } from './fit.js';

export const layout = 'NHWC';
export const COFFEE = { file: 'coffee.png', credit: 'Rachel Michetti (CC0)', role: 'trained on' };
export const CAT = {
  file: 'chelsea.png',
  credit: 'Stefan van der Walt (CC0)',
  role: 'on which the settings were chosen',
};
export const ASTRONAUT = {
  file: 'astronaut.png',
  credit: 'NASA (public domain)',
  role: 'which had no part in that',
};
export const CREDITS = `Photos: ${COFFEE.credit}, ${CAT.credit}, ${ASTRONAUT.credit}`;

const CENTRED = { layout, mean: 0.5 } as const;

/** A photograph at its full size, less a row or column where that is odd. */
export async function loadPhoto({ file }: typeof CAT): Promise<Image> {
  const path = fileURLToPath(new URL(`../../photos/${file}`, import.meta.url));
  const photo = await readPhoto(path, { width: 1000, height: 1000 });
  return crop(photo, { left: 0, top: 0, width: photo.width & ~1, height: photo.height & ~1 });
}

/** The eight ways to turn and mirror an image. */
export function orientations({ width, height, pixels }: Image): Promise<Image[]> {
  const orient = async (angle: number, mirrored: boolean): Promise<Image> => {
    const source = sharp(pixels, { raw: { width, height, channels: CHANNELS } });
    const { data, info } = await source.flop(mirrored).rotate(angle).toBuffer({ resolveWithObject: true });
    return { width: info.width, height: info.height, pixels: new Uint8ClampedArray(data) };
  };
  return Promise.all([0, 90, 180, 270].flatMap((angle) => [orient(angle, false), orient(angle, true)]));
}

/** A batch with values from -0.5 to 0.5. */
export function toTensor(device: Device, images: readonly Image[]): Floats {
  const batch = images.map(({ width, height, pixels }) => ({ width, height, data: pixels }));
  return fromPixels(device, batch, CENTRED);
}

/** What `operators` make of `image`, rounded to 8 bits. */
export async function transform(
  device: Device,
  image: Image,
  operators: (x: Floats) => Floats,
): Promise<Image> {
  using y = device.scope(() => operators(toTensor(device, [image])));
  const [{ width, height, data }] = await toPixels(y, { ...CENTRED, format: 'RGB' });
  return { width, height, pixels: data };
}

/** The peak signal-to-noise ratio in dB, over every pixel and colour. */
export function psnr(image: Image, truth: Image): number {
  const squares = image.pixels.reduce((sum, level, i) => sum + (level - truth.pixels[i]) ** 2, 0);
  return 10 * Math.log10((255 ** 2 * truth.pixels.length) / squares);
}
