export interface Size {
  readonly width: number;
  readonly height: number;
}

/** A rectangle of whole pixels. */
export interface Box extends Size {
  readonly left: number;
  readonly top: number;
}

/** A position as shares of an image's width and height. */
export type Spot = readonly [x: number, y: number];

/** Interleaved RGB, which is NHWC with a batch of one. */
export interface Image extends Size {
  readonly pixels: Uint8ClampedArray;
}

/** An image that was read from a file. */
export interface Photo extends Image {
  /** The upright size in the file, before any scaling down. */
  readonly original: Size;
}

export const CHANNELS = 3;

/** A box of about `size` around `centre`, shrunk and moved to lie inside `bounds`. Never empty. */
export function boxAround(bounds: Size, centre: Spot, size: Size): Box {
  const width = clamp(Math.round(size.width), 1, bounds.width);
  const height = clamp(Math.round(size.height), 1, bounds.height);
  const left = clamp(Math.round(centre[0] * bounds.width - width / 2), 0, bounds.width - width);
  const top = clamp(Math.round(centre[1] * bounds.height - height / 2), 0, bounds.height - height);
  return { left, top, width, height };
}

/** `boxAround` for a square whose side is `share` of the shorter side of `bounds`. */
export function squareAround(bounds: Size, centre: Spot, share: number): Box {
  const side = share * Math.min(bounds.width, bounds.height);
  return boxAround(bounds, centre, { width: side, height: side });
}

/** The pixels of a box. Where it reaches past the image, the edge repeats. */
export function crop(image: Image, { left, top, width, height }: Box): Image {
  const pixels = new Uint8ClampedArray(height * width * CHANNELS);
  for (let row = 0; row < height; row++) {
    const y = clamp(top + row, 0, image.height - 1);
    for (let column = 0; column < width; column++) {
      const from = (y * image.width + clamp(left + column, 0, image.width - 1)) * CHANNELS;
      const to = (row * width + column) * CHANNELS;
      for (let channel = 0; channel < CHANNELS; channel++)
        pixels[to + channel] = image.pixels[from + channel];
    }
  }
  return { width, height, pixels };
}

/** `image` with `margin` more pixels on every side, or fewer if it is negative. */
export function withMargin(image: Image, margin: number): Image {
  const size = { width: image.width + 2 * margin, height: image.height + 2 * margin };
  return crop(image, { left: -margin, top: -margin, ...size });
}

export function formatSize({ width, height }: Size): string {
  return `${width}×${height}`;
}

/** `size`, and what it was scaled down from if it differs from `original`. */
export function formatScaling(original: Size, size: Size): string {
  const [before, after] = [original, size].map(formatSize);
  return before === after ? after : `${before}, scaled down to ${after}`;
}

function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}
