/** `window@1`: separable windows over two axes of an image. Pooling and resizing differ only in their taps. */
import { expectDType, expectRank, FLOAT_DTYPES } from '../operator/specs.js';
import { OpError } from '../values/errors.js';
import { emit, type Primitive, type View } from './graph.js';
import { forEachElement, stridedSpecs } from './walk.js';

/** A table of this many taps takes 512 MiB. */
const MAX_TAPS = 2 ** 26;

/** The windows along one axis. Tap `k` of a window lies at `first + k * step`; those outside x are left out. */
export interface Windows {
  /** How many windows, which is the result's size. */
  readonly size: number;
  /** Positive. Default 1. */
  readonly step?: number;
  /** Only a sum has weights. By default they are 1. */
  at(window: number): { readonly first: number; readonly count: number; weight?(tap: number): number };
}

/** `Windows` as a table. Every tap lies inside x. */
export interface Taps {
  readonly step: number;
  readonly first: Int32Array;
  readonly count: Int32Array;
  /** For a sum, those of each window in turn. A tap of weight 0 adds nothing, whatever its value. */
  readonly weights: Float64Array;
}

export interface WindowOptions<Axis = Windows> {
  /**
   * `max` passes NaN on, and is minus infinity over no taps. `argmax` gives the int32 `row * width + column` of
   * the first maximum or NaN in row-major order, or -1.
   */
  readonly combine: 'sum' | 'max' | 'argmax';
  /** The axis of x's rows. Its columns follow it: 2 for NCHW, and 1 for NHWC. */
  readonly axis: number;
  readonly rows: Axis;
  readonly columns: Axis;
}

/** x and y have four axes, and x is a float. For `window@2`, which only sums, x is uint8 and y float32. */
export type WindowParams = WindowOptions<Taps>;

export interface WindowSettings extends WindowOptions {
  readonly height: number;
  readonly width: number;
}

function checkTaps(count: number): void {
  if (count > MAX_TAPS)
    throw new OpError('TOO_LARGE', `an axis may have at most ${MAX_TAPS} windows or taps`);
}

export function tabulate({ size, step = 1, at }: Windows, length: number, weighted: boolean): Taps {
  checkTaps(size);
  const [first, count, skipped] = [new Int32Array(size), new Int32Array(size), new Float64Array(size)];
  let total = 0;
  for (let i = 0; i < size; i++) {
    const window = at(i);
    skipped[i] = Math.max(0, Math.ceil(-window.first / step));
    count[i] = Math.max(0, Math.min(window.count, Math.ceil((length - window.first) / step)) - skipped[i]);
    if (count[i] > 0) first[i] = window.first + skipped[i] * step;
    total += weighted ? count[i] : 0;
    checkTaps(total);
  }
  const weights = new Float64Array(total);
  for (let i = 0, next = 0; next < total; i++) {
    const { weight } = at(i);
    for (let k = 0; k < count[i]; k++) weights[next++] = weight?.(skipped[i] + k) ?? 1;
  }
  return { step, first, count, weights };
}

/** Each window's taps, as `[pixel, weight]`. */
export function tapLists({ step, first, count, weights }: Taps): [number, number][][] {
  let next = 0;
  return Array.from(first, (start, i) =>
    Array.from({ length: count[i] }, (_, k): [number, number] => [start + k * step, weights[next++] ?? 1]),
  );
}

const WINDOW: Primitive<WindowSettings, WindowParams> = {
  id: 'window@1',
  paramsOf: ({ combine, axis, rows, columns, height, width }) => ({
    combine,
    axis,
    rows: tabulate(rows, height, combine === 'sum'),
    columns: tabulate(columns, width, combine === 'sum'),
  }),
  reference({ combine, axis, rows, columns }, inputs, { y }, specs) {
    const [from, to] = [stridedSpecs(specs.inputs).x, stridedSpecs(specs.outputs).y];
    const [rowStride, columnStride] = from.strides.slice(axis);
    const planes = { offset: from.offset, strides: from.strides.toSpliced(axis, 2, 0, 0) };
    const [down, across] = [tapLists(rows), tapLists(columns)];
    forEachElement(to.shape, [planes, to], ([plane, place], index) => {
      const totals = { sum: 0, max: -Infinity, argmax: -1 };
      for (const [row, rowWeight] of down[index[axis]]) {
        for (const [column, columnWeight] of across[index[axis + 1]]) {
          const value = inputs.x[plane + row * rowStride + column * columnStride] as number;
          if (rowWeight !== 0 && columnWeight !== 0) totals.sum += rowWeight * columnWeight * value;
          if (totals.argmax >= 0 && (value <= totals.max || Number.isNaN(totals.max))) continue;
          totals.max = value;
          totals.argmax = row * from.shape[axis + 1] + column;
        }
      }
      y[place] = totals[combine];
    });
  },
};

/** For each pair of a row's window and a column's, the weighted sum or the maximum of the pixels in both. */
export function window(x: View, options: WindowOptions): View {
  expectDType('x', x, FLOAT_DTYPES);
  expectRank('x', x, [...(options.axis === 1 ? 'NHWC' : 'NCHW')]);
  const { axis, rows, columns, combine } = options;
  const [height, width] = x.shape.slice(axis);
  const shape = x.shape.toSpliced(axis, 2, rows.size, columns.size);
  const dtype = combine === 'argmax' ? 'int32' : x.dtype;
  return emit(WINDOW, { ...options, height, width }, { x }, { y: { shape, dtype } }).y;
}

/** `window`'s sums of a uint8 image, in float32, so that a photo is never held as floats at its full size. */
export function windowOfBytes(x: View, options: Omit<WindowOptions, 'combine'>): View {
  expectDType('x', x, ['uint8']);
  const { shape, source } = window({ ...x, dtype: 'float32' }, { ...options, combine: 'sum' });
  const settings = source.node?.settings as WindowSettings;
  return emit({ ...WINDOW, id: 'window@2' }, settings, { x }, { y: { shape, dtype: 'float32' } }).y;
}
