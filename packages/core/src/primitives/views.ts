/** Other ways to look at a tensor's elements. None of them moves any. */
import { differ, refuseShape } from '../operator/specs.js';
import { formatShape, type Shape } from '../values/shape.js';
import type { View } from './graph.js';

/** Axis `i` of the result is axis `axes[i]` of x. */
export function permute(x: View, axes: readonly number[]): View {
  const shape = axes.map((axis) => x.shape[axis]);
  const strides = axes.map((axis) => x.strides[axis]);
  return { ...x, shape, strides, derivation: { kind: 'permute', of: x, axes } };
}

/** x, repeated along new leading axes and those of size 1. */
export function broadcastTo(x: View, shape: Shape): View {
  const added = shape.length - x.shape.length;
  if (added < 0 || x.shape.some((size, axis) => differ(size, 1) && differ(size, shape[added + axis])))
    refuseShape(`${formatShape(x.shape)} does not broadcast to ${formatShape(shape)}`);
  if (added === 0 && shape.every((size, axis) => size === x.shape[axis])) return x;
  const strides = shape.map((size, axis) => (x.shape[axis - added] === size ? x.strides[axis - added] : 0));
  return { ...x, shape, strides, derivation: { kind: 'broadcast', of: x } };
}

/** A box of x: `shape[i]` elements along each axis, from `start[i]` on and `step[i]` apart. A step may be negative. */
export function sliceOf(
  x: View,
  start: readonly number[],
  shape: Shape,
  step: readonly number[] = shape.map(() => 1),
): View {
  const isEmpty = shape.includes(0);
  const leaves = (index: number, axis: number): boolean => index < 0 || index >= x.shape[axis];
  const isOutside = (first: number, axis: number): boolean =>
    leaves(first, axis) || leaves(first + (shape[axis] - 1) * step[axis], axis);
  if (!isEmpty && start.some(isOutside))
    refuseShape(`a box of ${formatShape(shape)} at ${formatShape(start)} leaves ${formatShape(x.shape)}`);
  // A step that is never taken may be of any size.
  const taken = step.map((distance, axis) => (isEmpty || shape[axis] === 1 ? 1 : distance));
  const offset = isEmpty ? 0 : start.reduce((sum, first, axis) => sum + first * x.strides[axis], x.offset);
  const strides = x.strides.map((stride, axis) => stride * taken[axis] + 0);
  return { ...x, shape, strides, offset, derivation: { kind: 'slice', of: x, start, step: taken } };
}

/** `sliceOf` along one axis. */
export function narrow(x: View, axis: number, start: number, size: number, step = 1): View {
  const only = (value: number, otherwise: number): number[] => x.shape.map(() => otherwise).with(axis, value);
  return sliceOf(x, only(start, 0), x.shape.with(axis, size), only(step, 1));
}

/** x, last to first along an axis. */
export function reversed(x: View, axis: number): View {
  return narrow(x, axis, x.shape[axis] - 1, x.shape[axis], -1);
}
