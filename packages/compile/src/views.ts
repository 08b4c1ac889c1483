/** The arithmetic of strided views. */
import { elementCount, type Shape, type TensorSpec } from '@visionops/core/operator';
import type { Buffer, View } from './graph.js';

/** A buffer as a dense tensor. `order` has its axes from the outermost in memory to the innermost. */
export function viewOf(buffer: Buffer, shape: Shape, order?: readonly number[]): View {
  const strides = shape.map(() => 1);
  let stride = 1;
  for (let i = shape.length - 1; i >= 0; i--) {
    const axis = order ? order[i] : i;
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return { buffer, shape, dtype: buffer.dtype, strides, offset: 0 };
}

/** `viewOf` a new buffer. */
export function fresh(kind: Buffer['kind'], { shape, dtype }: TensorSpec, order?: readonly number[]): View {
  return viewOf({ kind, dtype, length: elementCount(shape) }, shape, order);
}

export function permuted(view: View, axes: readonly number[]): View {
  return {
    ...view,
    shape: axes.map((axis) => view.shape[axis]),
    strides: axes.map((axis) => view.strides[axis]),
  };
}

/** `shape` elements along each axis, from `start` on and `step` apart. */
export function boxOf(view: View, start: readonly number[], shape: Shape, step?: readonly number[]): View {
  const offset = start.reduce((sum, first, axis) => sum + first * view.strides[axis], view.offset);
  return {
    ...view,
    shape,
    offset,
    strides: view.strides.map((stride, axis) => stride * (step?.[axis] ?? 1)),
  };
}

/** A view of the same rank, repeated along its axes of size 1. */
export function broadcast(view: View, shape: Shape): View {
  return {
    ...view,
    shape,
    strides: view.strides.map((stride, axis) => (view.shape[axis] === 1 ? 0 : stride)),
  };
}

/** The view without its repeats: each axis of stride 0 has size 1. */
export function distinct(view: View): View {
  return {
    ...view,
    shape: view.shape.map((size, axis) => (view.strides[axis] === 0 ? Math.min(size, 1) : size)),
  };
}

export function sameNumbers(a: readonly number[], b: readonly number[]): boolean {
  return a.length === b.length && a.every((number, i) => number === b[i]);
}

export function sameView(a: View, b: View): boolean {
  if (a.buffer !== b.buffer || a.offset !== b.offset || !sameNumbers(a.shape, b.shape)) return false;
  return a.strides.every((stride, axis) => stride === b.strides[axis] || a.shape[axis] === 1);
}

/** Whether the view moves through memory along an axis. */
export function movesAlong({ shape, strides }: View, axis: number): boolean {
  return shape[axis] > 1 && strides[axis] !== 0;
}

export function isBroadcast({ shape, strides }: View): boolean {
  return shape.some((size, axis) => size > 1 && strides[axis] === 0);
}

/** The axes from the outermost in memory to the innermost. One that does not move stays behind its predecessor. */
export function orderOf(view: View): number[] {
  const distances: number[] = [];
  for (const [axis, stride] of view.strides.entries())
    distances.push(movesAlong(view, axis) ? Math.abs(stride) : (distances[axis - 1] ?? Number.MAX_VALUE));
  return [...distances.keys()].sort((a, b) => distances[b] - distances[a]);
}

/** The axis along which the view's elements lie closest, if it has more than one. */
export function innermostOf(view: View): number | undefined {
  return orderOf(view).findLast((axis) => movesAlong(view, axis));
}

/** Whether the view is its buffer as a dense tensor. */
export function isWhole(view: View): boolean {
  if (elementCount(view.shape) !== view.buffer.length) return false;
  return view.buffer.length === 0 || sameView(view, viewOf(view.buffer, view.shape));
}

/** Whether the view has each element of its buffer once: it is whole, but for the order of its axes. */
export function covers(view: View): boolean {
  return view.buffer.length > 0 && isWhole(permuted(view, orderOf(view)));
}
