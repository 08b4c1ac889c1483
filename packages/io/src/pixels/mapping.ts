import { asCaller, parseOptions, refuseShape } from '@visionops/core/operator';
import type { ImageRegion } from '@visionops/core/plugin';
import { refuseArgument } from '../arguments.js';
import type { BrowserImage } from './browser.js';
import { type FromPixelsOptions, fromPixelsSchema } from './options.js';
import { placementOf, type Size, type Span, shownOf } from './placement.js';
import { sizeOf } from './sources.js';

/** Where `fromPixels` puts an image in its tensor. Pixel (0, 0) covers the square from 0 to 1. */
export interface PixelMapping {
  /** The part of the tensor that shows the image: all but the padding. */
  readonly content: ImageRegion;
  /** `x` in the tensor is `x * scale.x + offset.x` in the image, and `y` likewise. */
  readonly scale: { readonly x: number; readonly y: number };
  readonly offset: { readonly x: number; readonly y: number };
  /**
   * Takes x and y in turn, as in boxes of `x1, y1, x2, y2` or in keypoints, from the tensor to the image. A point
   * outside the image, or its crop, moves to the edge.
   */
  toImage(coordinates: ArrayLike<number>): number[];
}

function toImage(spans: readonly Span[], coordinates: ArrayLike<number>): number[] {
  const isList = typeof coordinates === 'object' && Number.isInteger(coordinates?.length);
  if (!isList) refuseArgument('coordinates', 'an array of numbers', coordinates);
  if (coordinates.length % 2 > 0)
    refuseShape(`coordinates must be pairs of x and y, got ${coordinates.length} numbers`);
  return Array.from(coordinates, (value, i) => {
    if (typeof value !== 'number') refuseArgument(`coordinates[${i}]`, 'a number', value);
    const { start, length, scaled, offset } = spans[i % 2];
    return start + (Math.min(Math.max(value - offset, 0), scaled) * length) / scaled;
  });
}

/** The way back from the tensor that `fromPixels` makes with these options, for an image or only its size. */
export function pixelMapping(image: Size | BrowserImage, options?: FromPixelsOptions): PixelMapping {
  const { rows, columns } = asCaller('pixelMapping', () =>
    placementOf(sizeOf(image), parseOptions(fromPixelsSchema, options)),
  );
  const both = <T>(of: (span: Span) => T): { x: T; y: T } => ({ x: of(columns), y: of(rows) });
  const { x: across, y: down } = both(shownOf);
  const [width, height] = [across.end - across.first, down.end - down.first];
  return {
    content: { left: across.first, top: down.first, width, height },
    scale: both(({ length, scaled }) => length / scaled),
    offset: both(({ start, length, scaled, offset }) => start - (offset * length) / scaled),
    toImage: (coordinates) => asCaller('toImage', () => toImage([columns, rows], coordinates)),
  };
}
