/** Tensors put together from parts, and taken apart. */
import { type DType, OpError, type Tensor } from '@visionops/core';
import {
  call,
  differ,
  expectDType,
  expectShape,
  integer,
  refuseOption,
  refuseShape,
  type Shape,
} from '@visionops/core/operator';
import {
  axisIn,
  copy,
  indices,
  type LoweredOperator,
  lowered,
  narrow,
  reshape,
  type View,
} from '@visionops/core/primitives';
import { firstAxis, oneOrEach, type Views } from './definition.js';
import type { AxisOptions, SplitOptions } from './options.js';

type Listed = { tensors: readonly View[] };
type Joining = LoweredOperator<Listed, { y: View }, AxisOptions>;

/** Each part of a split is a kernel call and a tensor of its own. */
const MAX_PARTS = 4096;

/** What the tensors' shapes have in common, but along the axis `free`. */
function commonShape(tensors: readonly View[], free?: number): Shape {
  let [{ shape }] = tensors;
  for (const [i, tensor] of tensors.entries()) {
    expectDType(`tensors[${i}]`, tensor, [tensors[0].dtype]);
    const expected = free === undefined ? shape : shape.with(free, Number.NaN);
    shape = expectShape(`tensors[${i}]`, tensor, expected, 'like those before it');
  }
  return shape;
}

function joined(tensors: readonly View[], axis: number): View {
  const [{ dtype }] = tensors;
  const shape = commonShape(tensors, axis);
  let length = 0;
  const pieces = tensors.map((from) => {
    const start = shape.map(() => 0).with(axis, length);
    length += from.shape[axis];
    return { from, start };
  });
  return copy({ shape: shape.with(axis, length), dtype }, pieces);
}

/** The definition of `concat`, for `inferShape`. */
export const concatOp: Joining = /* @__PURE__ */ lowered({
  name: 'concat',
  inputs: { tensors: 'list' },
  options: { axis: firstAxis },
  lower: ({ tensors }: Listed, { axis }) => ({ y: joined(tensors, axisIn(tensors[0].shape.length, axis)) }),
});

/** The tensors, one after another along an axis. Their other sizes must agree. */
export function concat<D extends DType>(tensors: readonly Tensor<D>[], options?: AxisOptions): Tensor<D> {
  return call(concatOp, { tensors }, options).y as Tensor<D>;
}

/** The definition of `stack`, for `inferShape`. */
export const stackOp: Joining = /* @__PURE__ */ lowered({
  name: 'stack',
  inputs: { tensors: 'list' },
  options: { axis: firstAxis },
  lower({ tensors }: Listed, settings) {
    const shape = commonShape(tensors);
    const axis = axisIn(shape.length + 1, settings.axis);
    const layers = tensors.map((tensor) => reshape(tensor, shape.toSpliced(axis, 0, 1)));
    return { y: joined(layers, axis) };
  },
});

/** Tensors of one shape, along a new axis. */
export function stack<D extends DType>(tensors: readonly Tensor<D>[], options?: AxisOptions): Tensor<D> {
  return call(stackOp, { tensors }, options).y as Tensor<D>;
}

function partSizes(length: number, sizes: number | readonly number[]): readonly number[] {
  if (sizes === 0 || (typeof sizes === 'object' && sizes.length === 0))
    refuseOption('sizes', 'a size above 0, or an array of one or more', sizes);
  const count = typeof sizes === 'number' ? Math.max(1, Math.ceil(length / sizes)) : sizes.length;
  if (count > MAX_PARTS)
    throw new OpError('TOO_LARGE', `a split has at most ${MAX_PARTS} parts, got ${count}`);
  if (Number.isNaN(count)) refuseShape("the number of parts depends on the axis's size, which is unknown");
  if (typeof sizes === 'number') return indices(count).map((i) => Math.min(sizes, length - i * sizes));
  const total = sizes.reduce((sum, size) => sum + size);
  if (differ(total, length)) refuseShape(`sizes must add up to the axis's size of ${length}, got ${total}`);
  return sizes;
}

/** The definition of `split`, for `inferShape`. */
export const splitOp: LoweredOperator<{ x: View }, { parts: readonly View[] }, SplitOptions> =
  /* @__PURE__ */ lowered({
    name: 'split',
    inputs: { x: 'required' },
    options: { axis: firstAxis, sizes: oneOrEach(integer(0)) },
    lower({ x }: Views<'x'>, settings) {
      const axis = axisIn(x.shape.length, settings.axis);
      let end = 0;
      const parts = partSizes(x.shape[axis], settings.sizes).map((size) => {
        end += size;
        return narrow(x, axis, end - size, size);
      });
      return { parts };
    },
  });

/** x, cut into parts along an axis. */
export function split<D extends DType>(x: Tensor<D>, options: SplitOptions): Tensor<D>[] {
  return call(splitOp, { x }, options).parts as Tensor<D>[];
}
