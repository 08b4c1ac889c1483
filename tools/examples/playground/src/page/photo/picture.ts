// Between the browser's RGBA pictures and the examples' RGB images.
import { CHANNELS, type Image, type Size } from '../../../../src/demo/image.js';

/** That of `npm run ocr`, which needs the most. */
const LONGEST_SIDE = 2560;
const RGBA = 4;

function scaledDown(
  source: CanvasImageSource,
  size: Size,
  longestSide: number,
): OffscreenCanvasRenderingContext2D {
  const scale = Math.min(1, longestSide / Math.max(size.width, size.height));
  const [width, height] = [size.width, size.height].map((side) => Math.max(1, Math.round(side * scale)));
  // In memory and not on the GPU, whose textures are too small for a panorama.
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext('2d', { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
  context.fillStyle = 'white';
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = 'high';
  context.drawImage(source, 0, 0, width, height);
  return context;
}

/** A photo or a camera's frame in 8-bit sRGB, with transparency over white, scaled down if it is large. */
export class Picture {
  readonly canvas: OffscreenCanvas;
  /** Before any scaling down. */
  readonly original: Size;
  readonly #images = new Map<number, Image>();

  constructor(source: CanvasImageSource, { width, height }: Size) {
    this.original = { width, height };
    this.canvas = scaledDown(source, this.original, LONGEST_SIDE).canvas;
  }

  static async decode(file: Blob): Promise<Picture> {
    const bitmap = await createImageBitmap(file);
    const picture = new Picture(bitmap, bitmap);
    bitmap.close();
    return picture;
  }

  image(longestSide: number = LONGEST_SIDE): Image {
    const image = this.#images.get(longestSide) ?? imageIn(scaledDown(this.canvas, this.canvas, longestSide));
    this.#images.set(longestSide, image);
    return image;
  }

  drawOn(canvas: HTMLCanvasElement): void {
    Object.assign(canvas, { width: this.canvas.width, height: this.canvas.height });
    canvas.getContext('2d')?.drawImage(this.canvas, 0, 0);
  }
}

function imageIn(context: OffscreenCanvasRenderingContext2D): Image {
  const { width, height } = context.canvas;
  const pixels = new Uint8ClampedArray(width * height * CHANNELS);
  copyColours(context.getImageData(0, 0, width, height).data, RGBA, pixels, CHANNELS);
  return { width, height, pixels };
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
