// Between the browser's RGBA pictures and the effects' RGB images.
import { CHANNELS, type Image, type Photo } from '../../../src/demo/image.js';

const LONGEST_SIDE = 768;
const RGBA = 4;

/** Decodes a photo to upright 8-bit sRGB, with transparency over white, scaled down if it is large. */
export async function decodePhoto(file: Blob): Promise<Photo> {
  const bitmap = await createImageBitmap(file);
  const original = { width: bitmap.width, height: bitmap.height };
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.max(1, Math.round(side * scale)));

  // In memory and not on the GPU, whose textures are too small for a panorama.
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext('2d', { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
  context.fillStyle = 'white';
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = 'high';
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();

  const pixels = new Uint8ClampedArray(width * height * CHANNELS);
  copyColours(context.getImageData(0, 0, width, height).data, RGBA, pixels, CHANNELS);
  return { width, height, pixels, original };
}

/** Makes `canvas` hold exactly `image`. */
export function draw(canvas: HTMLCanvasElement, { width, height, pixels }: Image): void {
  const picture = new ImageData(width, height);
  copyColours(pixels, CHANNELS, picture.data.fill(255), RGBA);
  Object.assign(canvas, { width, height });
  canvas.getContext('2d')?.putImageData(picture, 0, 0);
}

function copyColours(from: Uint8ClampedArray, fromStep: number, to: Uint8ClampedArray, toStep: number): void {
  for (let source = 0, target = 0; source < from.length; source += fromStep, target += toStep) {
    for (let channel = 0; channel < CHANNELS; channel++) to[target + channel] = from[source + channel];
  }
}
