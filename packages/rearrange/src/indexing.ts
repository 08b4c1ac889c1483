/** Gathers and scatters. A negative index counts from the end. One out of range gathers 0, and scatters nothing. */
import type { DType, Tensor } from '@visionops/core';
import {
  call,
  elementCount,
  expectDType,
  expectShape,
  formatShape,
  integer,
  knownOr,
  oneOf,
  optional,
  type Parser,
  refuseOption,
  refuseShape,
  type Shape,
} from '@visionops/core/operator';
import {
  axisIn,
  type Formula,
  gather as gatherAlong,
  lowered,
  map,
  narrow,
  reshape,
  type ScatterCombine,
  scatter as scatterAlong,
  sliceOf,
  type View,
} from '@visionops/core/primitives';
import { type Definition, firstAxis, type Views } from './definition.js';
import type { AxisOptions, GatherNdOptions, ScatterNdOptions, ScatterOptions } from './options.js';

type Index = Tensor<'int64' | 'int32'>;

const COMBINES = { sum: 'add', prod: 'mul', amin: 'min', amax: 'max' } as const;

const parseReduce: Parser<ScatterCombine> = (value, name) =>
  value === undefined ? 'replace' : COMBINES[oneOf('sum', 'prod', 'amin', 'amax')(value, name)];

/** The part of a tensor that `index` reaches, which is all of it along `axis`, if there is one. */
function reachedBy(index: View, name: string, tensor: View, axis?: number): View {
  const shape = index.shape.map((size, i) => (i === axis ? tensor.shape[i] : size));
  if (shape.length !== tensor.shape.length || shape.some((size, i) => size > tensor.shape[i])) {
    const limit = `${name}'s ${formatShape(tensor.shape)}${axis === undefined ? '' : ` but along axis ${axis}`}`;
    refuseShape(
      `index must have the rank of, and be no larger than, ${limit}, got ${formatShape(index.shape)}`,
    );
  }
  return sliceOf(
    tensor,
    shape.map(() => 0),
    shape,
  );
}

/** The definition of `gather`, for `inferShape`. */
export const gatherOp: Definition<'x' | 'index', AxisOptions> = /* @__PURE__ */ lowered({
  name: 'gather',
  inputs: { x: 'required', index: 'required' },
  options: { axis: firstAxis },
  lower({ x, index }: Views<'x' | 'index'>, settings) {
    const axis = axisIn(x.shape.length, settings.axis);
    return { y: gatherAlong(reachedBy(index, 'x', x, axis), axis, index) };
  },
});

/** `y[i, j, k] = x[i, index[i, j, k], k]`, for axis 1. This is ONNX's GatherElements. */
export function gather<D extends DType>(x: Tensor<D>, index: Index, options?: AxisOptions): Tensor<D> {
  return call(gatherOp, { x, index }, options).y as Tensor<D>;
}

/** The definition of `indexSelect`, for `inferShape`. */
export const indexSelectOp: Definition<'x' | 'index', AxisOptions> = /* @__PURE__ */ lowered({
  name: 'indexSelect',
  inputs: { x: 'required', index: 'required' },
  options: { axis: firstAxis },
  lower({ x, index }: Views<'x' | 'index'>, settings) {
    const axis = axisIn(x.shape.length, settings.axis);
    const line = reshape(index, x.shape.map(() => 1).with(axis, elementCount(index.shape)));
    return { y: reshape(gatherAlong(x, axis, line), x.shape.toSpliced(axis, 1, ...index.shape)) };
  },
});

/** Whole slices of x along an axis, which `index`'s axes replace. This is ONNX's Gather. */
export function indexSelect<D extends DType>(x: Tensor<D>, index: Index, options?: AxisOptions): Tensor<D> {
  return call(indexSelectOp, { x, index }, options).y as Tensor<D>;
}

/** The definition of `scatter`, for `inferShape`. */
export const scatterOp: Definition<'x' | 'index' | 'updates', ScatterOptions> = /* @__PURE__ */ lowered({
  name: 'scatter',
  inputs: { x: 'required', index: 'required', updates: 'required' },
  options: { axis: firstAxis, reduce: parseReduce },
  lower({ x, index, updates }: Views<'x' | 'index' | 'updates'>, settings) {
    const axis = axisIn(x.shape.length, settings.axis);
    reachedBy(index, 'x', x, axis);
    return { y: scatterAlong(x, axis, index, reachedBy(index, 'updates', updates), settings.reduce) };
  },
});

/** x with `updates[i, j, k]` at `[i, index[i, j, k], k]`, for axis 1. This is ONNX's ScatterElements. */
export function scatter<D extends DType>(
  x: Tensor<D>,
  index: Index,
  updates: Tensor<NoInfer<D>>,
  options?: ScatterOptions,
): Tensor<D> {
  return call(scatterOp, { x, index, updates }, options).y as Tensor<D>;
}

/** The row-major position of each tuple along `index`'s last axis, among `lengths`. Past them if any part is. */
function positionsOf(index: View, lengths: Shape): View {
  if (lengths.length === 1) return index;
  const last = index.shape.length - 1;
  const known = lengths.map((length) => knownOr(length, 1));
  let position: Formula = 0;
  let isInside: Formula = 1;
  for (const [i, length] of known.entries()) {
    const part = narrow(index, last, i, 1);
    const counted: Formula = ['select', ['lt', part, 0], ['add', part, length], part];
    position = ['add', ['mul', position, length], counted];
    isInside = ['mul', isInside, ['mul', ['le', 0, counted], ['lt', counted, length]]];
  }
  return map(['select', isInside, position, elementCount(known)], {
    shape: index.shape.with(last, 1),
    dtype: index.dtype,
  });
}

/** x as `[batch, positions, slice]`, `index` as `[batch, tuples, 1]`, and the shape of the slices that it names. */
function flattened(x: View, index: View, batchDims: number): { table: View; rows: View; shape: Shape } {
  expectDType('index', index, ['int32', 'int64']);
  const depth = index.shape.at(-1) ?? Number.NaN;
  if (batchDims > 0 && batchDims >= Math.min(x.shape.length, index.shape.length))
    refuseOption('batchDims', 'below the ranks of x and index', batchDims);
  const free = x.shape.length - batchDims;
  if (!(depth <= free))
    refuseShape(
      `index's last size must be known and at most ${free}, for x's ${formatShape(x.shape)}, got ${formatShape(index.shape)}`,
    );
  const shared = index.shape.map((size, i) => (i < batchDims ? x.shape[i] : size));
  const batch = expectShape('index', index, shared, "x's batch").slice(0, batchDims);
  const tuples = index.shape.slice(batchDims, -1);
  const lengths = x.shape.slice(batchDims, batchDims + depth);
  const slice = x.shape.slice(batchDims + depth);
  return {
    table: reshape(x, [batch, lengths, slice].map(elementCount)),
    rows: reshape(positionsOf(index, lengths), [batch, tuples, []].map(elementCount)),
    shape: [...batch, ...tuples, ...slice],
  };
}

/** The definition of `gatherNd`, for `inferShape`. */
export const gatherNdOp: Definition<'x' | 'index', GatherNdOptions> = /* @__PURE__ */ lowered({
  name: 'gatherNd',
  inputs: { x: 'required', index: 'required' },
  options: { batchDims: optional(integer(0), 0) },
  lower({ x, index }: Views<'x' | 'index'>, { batchDims }) {
    const { table, rows, shape } = flattened(x, index, batchDims);
    return { y: reshape(gatherAlong(table, 1, rows), shape) };
  },
});

/** The slices of x that the tuples along `index`'s last axis name: `y[i] = x[index[i, 0], index[i, 1]]`. */
export function gatherNd<D extends DType>(x: Tensor<D>, index: Index, options?: GatherNdOptions): Tensor<D> {
  return call(gatherNdOp, { x, index }, options).y as Tensor<D>;
}

/** The definition of `scatterNd`, for `inferShape`. */
export const scatterNdOp: Definition<'x' | 'index' | 'updates', ScatterNdOptions> = /* @__PURE__ */ lowered({
  name: 'scatterNd',
  inputs: { x: 'required', index: 'required', updates: 'required' },
  options: { reduce: parseReduce },
  lower({ x, index, updates }: Views<'x' | 'index' | 'updates'>, { reduce }) {
    const { table, rows, shape } = flattened(x, index, 0);
    expectShape('updates', updates, shape, 'a slice of x for each tuple of index');
    const slices = reshape(updates, table.shape.with(1, rows.shape[1]));
    return { y: reshape(scatterAlong(table, 1, rows, slices, reduce), x.shape) };
  },
});

/** x with `updates` in the slices that `gatherNd` would read. */
export function scatterNd<D extends DType>(
  x: Tensor<D>,
  index: Index,
  updates: Tensor<NoInfer<D>>,
  options?: ScatterNdOptions,
): Tensor<D> {
  return call(scatterNdOp, { x, index, updates }, options).y as Tensor<D>;
}
