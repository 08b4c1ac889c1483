/** Operators that only read x with other strides. Each is one strided copy. */
import type { DType, Tensor } from '@visionops/core';
import { call, formatShape, integer, optional, type Parser, refuseOption } from '@visionops/core/operator';
import {
  axesIn,
  axesOption,
  broadcastTo,
  indices,
  lowered,
  narrow,
  permute,
  reshape,
  reversed,
  type View,
} from '@visionops/core/primitives';
import { arrayOf, type Definition, oneOrEach, type Views } from './definition.js';
import type { ExpandOptions, FlipOptions, SliceOptions, TileOptions, TransposeOptions } from './options.js';

/** The definition of `transpose`, for `inferShape`. */
export const transposeOp: Definition<'x', TransposeOptions> = /* @__PURE__ */ lowered({
  name: 'transpose',
  inputs: { x: 'required' },
  options: { axes: optional(axesOption) },
  lower({ x }: Views<'x'>, { axes = indices(x.shape.length).reverse() }) {
    if (axes.length !== x.shape.length)
      refuseOption('axes', `each axis of ${formatShape(x.shape)} once`, axes);
    return { y: permute(x, axesIn(axes.length, axes)) };
  },
});

/** x with its axes in another order. */
export function transpose<D extends DType>(x: Tensor<D>, options?: TransposeOptions): Tensor<D> {
  return call(transposeOp, { x }, options).y as Tensor<D>;
}

const parseBound: Parser<number> = (value, name) =>
  typeof value === 'number' && Math.trunc(value) === value
    ? value + 0
    : refuseOption(name, 'an integer', value);

const parseStep: Parser<number> = (value, name) =>
  Number.isInteger(value) && value !== 0
    ? (value as number)
    : refuseOption(name, 'an integer other than 0', value);

/** Python's `x[start:end:step]` along an axis. */
function sliceAlong(x: View, axis: number, step = 1, start = -step * Infinity, end = step * Infinity): View {
  const length = x.shape[axis];
  const [least, most] = step > 0 ? [0, length] : [-1, length - 1];
  const place = (index: number): number =>
    Math.min(Math.max(index < 0 ? index + length : index, least), most);
  return narrow(x, axis, place(start), Math.max(0, Math.ceil((place(end) - place(start)) / step)), step);
}

const sliceSchema = {
  axis: optional(axesOption),
  start: optional(oneOrEach(parseBound)),
  end: optional(oneOrEach(parseBound)),
  step: optional(oneOrEach(parseStep)),
};

/** The definition of `slice`, for `inferShape`. */
export const sliceOp: Definition<'x', SliceOptions> = /* @__PURE__ */ lowered({
  name: 'slice',
  inputs: { x: 'required' },
  options: sliceSchema,
  lower({ x }: Views<'x'>, settings) {
    const lists = Object.entries(settings).filter(([, value]) => Array.isArray(value)) as [
      string,
      number[],
    ][];
    const count = lists[0]?.[1].length ?? 1;
    for (const [name, list] of lists)
      if (list.length !== count) refuseOption(name, `as long as ${lists[0][0]}`, list);
    const { axis = indices(count), start, end, step } = settings;
    let y = x;
    for (const [i, along] of axesIn(x.shape.length, axis, 'axis').entries())
      y = sliceAlong(
        y,
        along,
        ...[step, start, end].map((value) => (typeof value === 'object' ? value[i] : value)),
      );
    return { y };
  },
});

/** Python's `x[start:end:step]` along some axes: a negative bound counts from the end, and bounds are clamped. */
export function slice<D extends DType>(x: Tensor<D>, options: SliceOptions): Tensor<D> {
  return call(sliceOp, { x }, options).y as Tensor<D>;
}

/** The definition of `flip`, for `inferShape`. */
export const flipOp: Definition<'x', FlipOptions> = /* @__PURE__ */ lowered({
  name: 'flip',
  inputs: { x: 'required' },
  options: { axis: axesOption },
  lower: ({ x }: Views<'x'>, { axis }) => ({ y: axesIn(x.shape.length, axis, 'axis').reduce(reversed, x) }),
});

/** x, last to first along some axes. */
export function flip<D extends DType>(x: Tensor<D>, options: FlipOptions): Tensor<D> {
  return call(flipOp, { x }, options).y as Tensor<D>;
}

const expandSchema = { shape: arrayOf(integer(-1)) };

/** The definition of `expand`, for `inferShape`. */
export const expandOp: Definition<'x', ExpandOptions> = /* @__PURE__ */ lowered({
  name: 'expand',
  inputs: { x: 'required' },
  options: expandSchema,
  lower({ x }: Views<'x'>, { shape }) {
    const kept = (axis: number): number =>
      x.shape.at(axis - shape.length) ?? refuseOption('shape', 'without -1 for an axis that x lacks', shape);
    return {
      y: broadcastTo(
        x,
        shape.map((size, axis) => (size < 0 ? kept(axis) : size)),
      ),
    };
  },
});

/** x, repeated along new first axes and those of size 1. */
export function expand<D extends DType>(x: Tensor<D>, options: ExpandOptions): Tensor<D> {
  return call(expandOp, { x }, options).y as Tensor<D>;
}

/** The definition of `tile`, for `inferShape`. */
export const tileOp: Definition<'x', TileOptions> = /* @__PURE__ */ lowered({
  name: 'tile',
  inputs: { x: 'required' },
  options: { repeats: arrayOf(integer(0)) },
  lower({ x }: Views<'x'>, { repeats }) {
    const rank = Math.max(x.shape.length, repeats.length);
    const pairs = indices(rank).map((axis) => [repeats.at(axis - rank) ?? 1, x.shape.at(axis - rank) ?? 1]);
    const once = reshape(
      x,
      pairs.flatMap(([, size]) => [1, size]),
    );
    return {
      y: reshape(
        broadcastTo(once, pairs.flat()),
        pairs.map(([copies, size]) => copies * size),
      ),
    };
  },
});

/** Copies of x, side by side along each axis. */
export function tile<D extends DType>(x: Tensor<D>, options: TileOptions): Tensor<D> {
  return call(tileOp, { x }, options).y as Tensor<D>;
}
