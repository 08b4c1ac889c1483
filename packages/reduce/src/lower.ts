/** The reductions as primitives. */
import type { DType } from '@visionops/core';
import {
  elementCount,
  expectDType,
  flag,
  formatShape,
  integer,
  knownOr,
  NUMERIC_DTYPES,
  oneOf,
  optional,
  refuseShape,
  type Shape,
} from '@visionops/core/operator';
import {
  axesIn,
  axesOption,
  axisIn,
  axisOption,
  copy,
  type Formula,
  gather,
  indices,
  type LoweredOperator,
  lowered,
  narrow,
  reduce,
  reshape,
  reversed,
  scan,
  selectTop,
  type View,
} from '@visionops/core/primitives';
import type { ArgOptions, CumsumOptions, ReduceOptions, TopkOptions } from './options.js';

type Input = { x: View };
export type Definition<Options, Outputs = { y: View }> = LoweredOperator<Input, Outputs, Options>;

export const BOOL: readonly DType[] = ['bool'];
export const ANY: readonly DType[] = /* @__PURE__ */ NUMERIC_DTYPES.concat(BOOL);

/** The dtypes that are computed as int32, whose own bounds are an extremum's value over nothing. */
const NARROW_RANGES: Partial<Record<DType, readonly [least: number, most: number]>> = {
  bool: [0, 1],
  uint8: [0, 255],
  int8: [-128, 127],
};

/** float32 holds every index up to this. */
const FLOAT32_INDICES = 0x100_0000;

/** As in PyTorch, a scalar has an axis 0. */
function withAnAxis(x: View): View {
  return x.shape.length > 0 ? x : reshape(x, [1]);
}

function reducedShape({ shape }: View, axes: readonly number[], keepDims: boolean): Shape {
  return shape.flatMap((size, axis) => (axes.includes(axis) ? (keepDims ? [1] : []) : [size]));
}

/** Reduces x along `axes`, which hold `count` elements. */
type Reducer = (x: View, axes: readonly number[], count: number) => View;

export function reductionOp(
  name: string,
  dtypes: readonly DType[],
  reducer: Reducer,
): Definition<ReduceOptions> {
  return lowered({
    name,
    inputs: { x: 'required' },
    options: { axis: optional(axesOption), keepDims: optional(flag, false) },
    lower({ x }: Input, { axis, keepDims }) {
      expectDType('x', x, dtypes);
      const rank = x.shape.length;
      const axes = axis ? axesIn(rank || 1, axis, 'axis') : indices(rank);
      // Over no axes, each element is a row of its own.
      const [rows, along] = axes.length > 0 ? [withAnAxis(x), axes] : [reshape(x, [...x.shape, 1]), [rank]];
      const y = reducer(rows, along, elementCount(along.map((i) => rows.shape[i])));
      return { y: reshape(y, reducedShape(x, axes, keepDims)) };
    },
  });
}

export const meanOf: Reducer = (x, axes, count) =>
  reduce(
    ['div', ['sum', x], knownOr(count, 1)],
    axes,
    x.dtype.startsWith('float') ? {} : { domain: 'int64' },
  );

/** At 0 the gradient is 0, and not the square root's infinity. */
export const normOf: Reducer = (x, axes) => {
  const squares: Formula = ['sum', ['mul', x, x]];
  return reduce(['differentiateAs', ['sqrt', squares], ['sqrt', ['select', squares, squares, 1]]], axes);
};

export function extremumOf(op: 'amin' | 'amax', x: View, axes: readonly number[]): View {
  const range = NARROW_RANGES[x.dtype];
  if (!range) return reduce([op, x], axes);
  return reduce(op === 'amax' ? ['max', [op, x], range[0]] : ['min', [op, x], range[1]], axes);
}

export function argOp(name: string, op: 'amin' | 'amax'): Definition<ArgOptions> {
  return lowered({
    name,
    inputs: { x: 'required' },
    options: {
      axis: optional(axisOption),
      keepDims: optional(flag, false),
      ties: optional(oneOf('first', 'last'), 'first'),
    },
    lower({ x }: Input, { axis, keepDims, ties }) {
      expectDType('x', x, NUMERIC_DTYPES);
      const rows = axis === undefined ? reshape(x, [elementCount(x.shape)]) : withAnAxis(x);
      const along = axisIn(rows.shape.length, axis ?? 0);
      const size = knownOr(rows.shape[along], 1);
      if (size === 0) refuseShape(`x has no elements to choose from: its shape is ${formatShape(x.shape)}`);
      const isFloat = x.dtype.startsWith('float');
      const equals: Formula = ['eq', rows, [op, rows]];
      // A row's NaN is its extremum, and is the one element that equals neither that nor itself.
      const wins: Formula = isFloat ? ['eq', equals, ['eq', rows, rows]] : equals;
      const [choice, otherwise] = ties === 'first' ? (['amin', size] as const) : (['amax', 0] as const);
      const y = reduce([choice, ['select', wins, ['coordinate', along], otherwise]], [along], {
        dtype: 'int64',
        domain: isFloat && size > FLOAT32_INDICES ? 'float64' : 'int32',
      });
      return {
        y: reshape(y, reducedShape(x, axis === undefined ? indices(x.shape.length) : [along], keepDims)),
      };
    },
  });
}

function exclusiveScan(x: View, axis: number): View {
  const from = scan(narrow(x, axis, 0, Math.max(x.shape[axis] - 1, 0)), axis);
  return copy(x, [{ from, start: x.shape.map((_, i) => Number(i === axis)) }]);
}

export function defineCumsum(): Definition<CumsumOptions> {
  return lowered({
    name: 'cumsum',
    inputs: { x: 'required' },
    options: { axis: axisOption, exclusive: optional(flag, false), reverse: optional(flag, false) },
    lower({ x }: Input, { axis, exclusive, reverse }) {
      expectDType('x', x, NUMERIC_DTYPES);
      const along = axisIn(x.shape.length || 1, axis);
      const ordered = (view: View): View => (reverse ? reversed(view, along) : view);
      const sums = (exclusive ? exclusiveScan : scan)(ordered(withAnAxis(x)), along);
      return { y: reshape(ordered(sums), x.shape) };
    },
  });
}

export function defineTopk(): Definition<TopkOptions, Record<'values' | 'indices', View>> {
  return lowered({
    name: 'topk',
    inputs: { x: 'required' },
    options: { k: integer(0), axis: optional(axisOption, -1), largest: optional(flag, true) },
    lower({ x }: Input, { k, axis, largest }: { k: number; axis: number; largest: boolean }) {
      expectDType('x', x, NUMERIC_DTYPES);
      const along = axisIn(x.shape.length, axis);
      const best = selectTop(x, along, k, largest);
      return { values: gather(x, along, best), indices: best };
    },
  });
}
