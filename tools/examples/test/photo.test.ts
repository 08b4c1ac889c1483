import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp, { type Sharp } from 'sharp';
import { expect, test } from 'vitest';
import { type Photo, readPhoto } from '../src/demo/photo.js';
import { PANEL } from '../src/demo/picture.js';
import { floatTiff, largestDifference, paint, pixelAt, plain, scratchFolder } from './support.js';

const path = join(scratchFolder(), 'photo');

async function saveAndRead(image: Sharp): Promise<Photo> {
  await image.toFile(path);
  return readPhoto(path, PANEL);
}

const orange = () => plain(8, 6);
const grey = () => plain(8, 6, 'rgb(100, 100, 100)');

test.each([
  ['RGB', orange().png(), { channels: 3 }, [200, 100, 50]],
  ['grey', grey().toColourspace('b-w').png(), { channels: 1 }, [100, 100, 100]],
  ['grey with alpha', grey().ensureAlpha(0.5).toColourspace('b-w').png(), { channels: 2 }, [178, 178, 178]],
  ['alpha', orange().ensureAlpha(0.5).png(), { channels: 4 }, [228, 178, 153]],
  ['16-bit', orange().toColourspace('rgb16').png(), { depth: 'ushort' }, [200, 100, 50]],
  ['16-bit grey', grey().toColourspace('grey16').png(), { space: 'grey16' }, [100, 100, 100]],
  [
    '16-bit alpha',
    orange().ensureAlpha(0).toColourspace('rgb16').png(),
    { depth: 'ushort', channels: 4 },
    [255, 255, 255],
  ],
  ['CMYK', orange().withIccProfile('cmyk').toColourspace('cmyk').jpeg(), { space: 'cmyk' }, [200, 100, 50]],
  ['palette', orange().png({ palette: true }), { isPalette: true }, [200, 100, 50]],
  ['WebP', orange().webp({ lossless: true }), { format: 'webp' }, [200, 100, 50]],
])('%s becomes 8-bit RGB over white', async (name, image, stored, colour) => {
  expect(await sharp(await image.clone().toBuffer()).metadata()).toMatchObject(stored);
  const photo = await saveAndRead(image);
  expect(photo.pixels).toHaveLength(8 * 6 * 3);
  // The trip through a printer's profile and back moves a colour a little.
  expect(largestDifference(pixelAt(photo, 7, 5), colour)).toBeLessThanOrEqual(name === 'CMYK' ? 16 : 1);
});

test.each([
  ['grey in 0..1', 1, [0, 0.2, 0.8], [0, 0, 0, 51, 51, 51, 204, 204, 204]],
  ['RGB in 0..1', 3, [0, 0.2, 1], [0, 51, 255]],
  ['RGB in 0..255', 3, [0, 100, 255], [0, 100, 255]],
  ['RGB with alpha', 4, [0, 100, 255, 1, 0, 0, 0, 0], [0, 100, 255, 255, 255, 255]],
  ['heights with no-data values', 3, [Number.NaN, -3.4e38, Infinity, 0, 200, 1000], [0, 0, 255, 0, 51, 255]],
])('a float TIFF of %s keeps its tones', async (_, channels, samples, pixels) => {
  writeFileSync(path, floatTiff(samples, channels));
  expect([...(await readPhoto(path, PANEL)).pixels]).toEqual(pixels);
});

test('an EXIF-rotated photo is turned upright', async () => {
  const { pixels, ...size } = paint(32, 16, (x) => (x < 16 ? [255, 0, 0] : [0, 0, 255]));
  const stored = sharp(pixels, { raw: { ...size, channels: 3 } });
  const photo = await saveAndRead(stored.withMetadata({ orientation: 6 }).jpeg());
  expect(photo).toMatchObject({ width: 16, height: 32, original: { width: 16, height: 32 } });
  expect(largestDifference(pixelAt(photo, 14, 2), [255, 0, 0])).toBeLessThan(6);
  expect(largestDifference(pixelAt(photo, 2, 30), [0, 0, 255])).toBeLessThan(6);
});

test.each([
  [6000, 4000, 450, 300],
  [5000, 2, 452, 1],
  [1, 4000, 1, 300],
  [1, 1, 1, 1],
])('a %ix%i photo is used at %ix%i', async (width, height, usedWidth, usedHeight) => {
  const photo = await saveAndRead(plain(width, height).jpeg());
  expect(photo).toMatchObject({ width: usedWidth, height: usedHeight, original: { width, height } });
});
