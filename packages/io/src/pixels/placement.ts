/** Where the options put an image in the result. */
import { refuseOption, refuseShape } from '@visionops/core/operator';
import type { PixelSettings } from './options.js';

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** Along one axis: `length` pixels from `start` become `scaled` pixels, which lie at `offset` in a result of `size`. */
export interface Span {
  readonly start: number;
  readonly length: number;
  readonly scaled: number;
  /** Positive where the result is padded, and negative where the image is cut. */
  readonly offset: number;
  readonly size: number;
}

export interface Placement {
  readonly rows: Span;
  readonly columns: Span;
}

/** Python's `round`, which takes halves to even. */
function roundToEven(value: number): number {
  return value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

/** A letterbox rounds as Ultralytics' does, and a cut truncates as torchvision's `Resize` does. */
function scaledSides(
  sides: readonly number[],
  size: readonly number[],
  fit: PixelSettings['fit'] = 'stretch',
): readonly number[] {
  if (fit === 'stretch') return size;
  const [height, width] = sides;
  if (fit === 'letterbox') {
    const scale = Math.min(size[0] / height, size[1] / width);
    return sides.map((side) => Math.max(1, roundToEven(side * scale)));
  }
  const tighter = size[0] * width > size[1] * height ? 0 : 1;
  const [from, to] =
    fit === 'cover' ? [sides[tighter], size[tighter]] : [Math.min(height, width), fit.shorterSide];
  return sides.map((side) => Math.floor((side * to) / from));
}

/** As torchvision's `CenterCrop` cuts and pads. */
function centred(scaled: number, size: number): number {
  return scaled > size ? 0 - roundToEven((scaled - size) / 2) : Math.floor((size - scaled) / 2);
}

export function placementOf(image: Size, { crop, size, fit, align }: PixelSettings): Placement {
  const { left, top, width, height } = crop ?? { left: 0, top: 0, width: image.width, height: image.height };
  if (left + width > image.width || top + height > image.height) {
    const bounds = `${image.width} x ${image.height}`;
    refuseShape(`a crop of ${width} x ${height} at left ${left}, top ${top} leaves the image of ${bounds}`);
  }
  if (fit && !size) refuseOption('size', 'given with fit', size);
  const sides = [height, width];
  const sizes = size ?? sides;
  const [rows, columns] = scaledSides(sides, sizes, fit).map(
    (scaled, axis): Span => ({
      start: [top, left][axis],
      length: sides[axis],
      scaled,
      offset: align === 'center' ? centred(scaled, sizes[axis]) : 0,
      size: sizes[axis],
    }),
  );
  return { rows, columns };
}

/** The pixels of the result that show the image, and not padding. */
export function shownOf({ scaled, offset, size }: Span): { first: number; end: number } {
  return { first: Math.max(0, offset), end: Math.min(size, offset + scaled) };
}

/** Whether the result's pixels are not the image's own. */
export function isResampled({ rows, columns }: Placement): boolean {
  return [rows, columns].some(({ length, scaled, size }) => scaled !== length || size > length);
}
