/**
 * Where each pixel of a resized axis lies in the original. Scales are kept as fractions, and each position is
 * one division of integers, so a position that is whole or a tie comes out exactly so.
 */
import { refuseOption, refuseShape } from '@visionops/core/operator';
import type { CoordinateMode, ResizeSettings } from './options.js';

/** An axis of `length` pixels that becomes one of `size`, at a scale of `to / from`. */
export interface Scaling {
  readonly length: number;
  readonly size: number;
  readonly from: number;
  readonly to: number;
}

/** Enough for three decimals, and for the ratio of two sides of a 4K image. */
const LARGEST_DENOMINATOR = 4096;

/** Reads a factor as the fraction that it was rounded from: 1.1 is 11/10, though 33 / 1.1 is under 30. */
function byFactor(length: number, factor: number): Scaling {
  const size = Math.floor(length * factor);
  for (let from = 1; from <= LARGEST_DENOMINATOR; from++) {
    const to = Math.round(factor * from);
    if (to / from === factor) return { length, size, from, to };
    // A model file holds 0.7 as a float32 just under it, which must still take 10 pixels to 7.
    if (Math.fround(to / from) === factor)
      return { length, size: Math.floor((length * to) / from), from, to };
  }
  return { length, size, from: 1, to: factor };
}

/** The scalings of the height and the width. */
export function scalingsOf(lengths: readonly number[], settings: ResizeSettings): Scaling[] {
  const { size, scaleFactor, keepAspectRatio } = settings;
  if (lengths.includes(0)) refuseShape(`x must have a pixel to resize, got ${lengths.join(' by ')}`);
  if (scaleFactor) {
    if (size) refuseOption('scaleFactor', 'absent when size is given', scaleFactor);
    if (keepAspectRatio) refuseOption('keepAspectRatio', 'absent when scaleFactor is given', keepAspectRatio);
    const scalings = lengths.map((length, axis) => byFactor(length, scaleFactor[axis]));
    const vanishes = scaleFactor.includes(0) || scalings.some((scaling) => scaling.size < 1);
    return vanishes ? refuseOption('scaleFactor', 'large enough to leave a pixel', scaleFactor) : scalings;
  }
  if (!size) return refuseOption('size', 'given, or else scaleFactor', size);
  const stretched = lengths.map((length, axis) => ({
    length,
    size: size[axis],
    from: length,
    to: size[axis],
  }));
  if (!keepAspectRatio) return stretched;
  const rowsGrowLess = size[0] * lengths[1] < size[1] * lengths[0];
  const { from, to } = stretched[rowsGrowLess === (keepAspectRatio === 'not-larger') ? 0 : 1];
  const isKnown = !lengths.some(Number.isNaN);
  const sizeOf = (length: number): number =>
    isKnown ? Math.max(1, Math.round((length * to) / from)) : Number.NaN;
  return lengths.map((length) => ({ length, size: sizeOf(length), from, to }));
}

type Rule = (pixel: number, scaling: Scaling, start: number, end: number) => number;

const halfPixel: Rule = (i, { from, to }) => ((2 * i + 1) * from - to) / (2 * to);

/** `start` and `end` are the axis's part of `roi`. */
export const POSITIONS: Readonly<Record<CoordinateMode, Rule>> = {
  'half-pixel': halfPixel,
  'half-pixel-symmetric': (i, { length, size, from, to }) =>
    ((2 * i + 1 - size) * from + (length - 1) * to) / (2 * to),
  'pytorch-half-pixel': (i, scaling) => (scaling.size > 1 ? halfPixel(i, scaling, 0, 1) : 0),
  'tf-half-pixel-for-nn': (i, { from, to }) => ((2 * i + 1) * from) / (2 * to),
  'align-corners': (i, { length, size }) => (size > 1 ? (i * (length - 1)) / (size - 1) : 0),
  asymmetric: (i, { from, to }) => (i * from) / to,
  'tf-crop-and-resize': (i, { length, size }, start, end) =>
    size > 1
      ? ((start * (size - 1 - i) + end * i) * (length - 1)) / (size - 1)
      : ((start + end) * (length - 1)) / 2,
};
