/** Cropping, resizing and padding, as the `window` primitive with a filter's taps round each pixel's centre. */
import { type Layout, OpError } from '@visionops/core';
import {
  convert,
  type Formula,
  map,
  narrow,
  type View,
  type WindowOptions,
  type Windows,
  window,
} from '@visionops/core/primitives';
import type { PixelSettings } from './options.js';
import { isResampled, type Placement, type Span, shownOf } from './placement.js';

export type Filter = Pick<PixelSettings, 'mode' | 'antialias'>;
type Geometry = Omit<WindowOptions, 'combine'>;
export type WindowSum = (x: View, geometry: Geometry) => View;

/** Weights by distance, inside the radius. The cubic is Keys' with a = -0.5. */
const FILTERS: Readonly<Record<Filter['mode'], { radius: number; weightAt(distance: number): number }>> = {
  bilinear: { radius: 1, weightAt: (d) => 1 - d },
  bicubic: {
    radius: 2,
    weightAt: (d) => (d < 1 ? (1.5 * d - 2.5) * d * d + 1 : -0.5 * (d - 1) * (d - 2) ** 2),
  },
};

/** Pillow's weights are multiples of 2^-22. A byte times the upper 15 of those bits still fits in a float32. */
const [PILLOW_BITS, LOW_BITS] = [22, 7];

export function filterOf({ mode, antialias }: Filter, isPillow = false): Filter {
  if (antialias || (mode === 'bilinear' && !isPillow)) return { mode, antialias };
  const other = isPillow ? "like 'pillow'" : `mode '${mode}'`;
  throw new OpError('INVALID_OPTION', `antialias must be true with ${other}, got false`);
}

/** The pixels of the crop, from `first` to `end`, that a pixel of the result reads. */
function footprint(
  { length, scaled, offset }: Span,
  { mode, antialias }: Filter,
  pixel: number,
): { first: number; end: number; centre: number; stretch: number } {
  const centre = ((pixel - offset + 0.5) * length) / scaled - 0.5;
  const stretch = antialias ? Math.max(1, length / scaled) : 1;
  // At its own size a pixel reads only itself, since the filters are 0 at every other whole distance.
  const radius = length === scaled ? 1 : FILTERS[mode].radius * stretch;
  const first = Math.max(0, Math.floor(centre - radius) + 1);
  return { first, end: Math.min(length, Math.ceil(centre + radius)), centre, stretch };
}

/** The pixels of the image that any pixel of the result reads. */
export function reachOf(span: Span, filter: Filter): { first: number; count: number } {
  const shown = shownOf(span);
  const { first } = footprint(span, filter, shown.first);
  const { end } = footprint(span, filter, shown.end - 1);
  return { first: span.start + first, count: end - first };
}

/** Windows over the span's reach. Those of the padding are empty. */
function windowsOf(span: Span, filter: Filter): Windows {
  const shown = shownOf(span);
  const origin = reachOf(span, filter).first - span.start;
  const { weightAt } = FILTERS[filter.mode];
  return {
    size: span.size,
    at(pixel) {
      if (pixel < shown.first || pixel >= shown.end) return { first: 0, count: 0 };
      const { first, end, centre, stretch } = footprint(span, filter, pixel);
      const weight = (tap: number): number => weightAt(Math.abs(first + tap - centre) / stretch);
      let total = 0;
      for (let tap = 0; tap < end - first; tap++) total += weight(tap);
      return { first: first - origin, count: end - first, weight: (tap) => weight(tap) / total };
    },
  };
}

/** x's rows and columns that the result reads. They are the result, unless it is resampled. */
function reached(x: View, layout: Layout, { rows, columns }: Placement, filter: Filter): View {
  const axis = layout.indexOf('H');
  const [down, across] = [reachOf(rows, filter), reachOf(columns, filter)];
  return narrow(narrow(x, axis, down.first, down.count), axis + 1, across.first, across.count);
}

export function sumIn(dtype: 'float32' | 'float64'): WindowSum {
  return (x, geometry) => window(convert(x, dtype), { ...geometry, combine: 'sum' });
}

/** The result, with 0 for its padding. */
export function resized(x: View, layout: Layout, placement: Placement, filter: Filter, sum: WindowSum): View {
  const part = reached(x, layout, placement, filter);
  if (!isResampled(placement)) return part;
  const [rows, columns] = [windowsOf(placement.rows, filter), windowsOf(placement.columns, filter)];
  return sum(part, { axis: layout.indexOf('H'), rows, columns });
}

/** One of Pillow's two passes over NHWC bytes. Its fixed-point sum is taken in two parts, each exact in float32. */
function pillowPass(bytes: View, side: 'rows' | 'columns', windows: Windows, sum: WindowSum): View {
  const unchanged = (size: number): Windows => ({ size, at: (first) => ({ first, count: 1 }) });
  const sumOf = (part: (fixed: number) => number): View => {
    const at: Windows['at'] = (pixel) => {
      const { first, count, weight = (): number => 1 } = windows.at(pixel);
      return { first, count, weight: (tap) => part(Math.round(weight(tap) * 2 ** PILLOW_BITS)) };
    };
    const [rows, columns] = bytes.shape.slice(1, 3).map(unchanged);
    return sum(bytes, { axis: 1, rows, columns, [side]: { size: windows.size, at } });
  };
  const upper = (fixed: number): number => Math.round(fixed / 2 ** LOW_BITS);
  const high = sumOf(upper);
  const low = sumOf((fixed) => fixed - upper(fixed) * 2 ** LOW_BITS);
  const carry: Formula = ['floor', ['mul', ['add', low, 2 ** (PILLOW_BITS - 1)], 2 ** -LOW_BITS]];
  // The store truncates and saturates.
  return map(['mul', ['add', high, carry], 2 ** (LOW_BITS - PILLOW_BITS)], { dtype: 'uint8' });
}

/** `resized` for NHWC bytes, which gives the very bytes that Pillow does. */
export function resizedLikePillow(bytes: View, placement: Placement, filter: Filter, sum: WindowSum): View {
  const part = reached(bytes, 'NHWC', placement, filter);
  if (!isResampled(placement)) return part;
  const { rows, columns } = placement;
  // Pillow goes along the rows first, unless it shrinks a very tall image.
  const isTall = rows.length > 100 * columns.length && rows.scaled < rows.length;
  const sides = isTall ? (['rows', 'columns'] as const) : (['columns', 'rows'] as const);
  return sides.reduce((x, side) => pillowPass(x, side, windowsOf(placement[side], filter), sum), part);
}

/** `inside` where the result shows the image, and otherwise `background`. `axis` is that of its rows. */
export function padded(
  inside: Formula,
  background: View,
  { rows, columns }: Placement,
  axis: number,
): Formula {
  let formula = inside;
  for (const [i, span] of [rows, columns].entries()) {
    const { first, end } = shownOf(span);
    const pixel: Formula = ['coordinate', axis + i];
    if (first > 0) formula = ['select', ['lt', pixel, first], background, formula];
    if (end < span.size) formula = ['select', ['lt', pixel, end], formula, background];
  }
  return formula;
}
