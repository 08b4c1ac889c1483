/** Axes and broadcasting, as the operators' checks need them. */
import { type Parser, refuseOption } from '../operator/options.js';
import { differ, knownOr, refuseShape } from '../operator/specs.js';
import { formatShape, type Shape } from '../values/shape.js';

/** `[0, 1, ..., count - 1]`. */
export function indices(count: number): number[] {
  return Array.from({ length: count }, (_, i) => i);
}

/** The parser of an axis, which `axisIn` then holds to a rank. */
export const axisOption: Parser<number> = (value, name) =>
  Number.isInteger(value) ? (value as number) + 0 : refuseOption(name, 'an integer', value);

/** The parser of one axis or several. */
export const axesOption: Parser<readonly number[]> = (value, name) => {
  const axes: unknown[] = Array.isArray(value) ? Array.from(value) : [value];
  if (!axes.every(Number.isInteger)) refuseOption(name, 'an integer or an array of integers', value);
  return axes.map((axis) => axisOption(axis, name));
};

/** An axis counted from 0. A negative one counts from the end. */
export function axisIn(rank: number, axis: number, name = 'axis'): number {
  if (axis >= -rank && axis < rank) return axis < 0 ? axis + rank : axis;
  const expected = rank > 0 ? `from ${-rank} to ${rank - 1}` : 'an axis, which a tensor of rank 0 lacks';
  return refuseOption(name, rank > 0 ? `${expected}, for a tensor of rank ${rank}` : expected, axis);
}

/** As `axisIn`, for axes that must all differ. Their order stays. */
export function axesIn(rank: number, axes: readonly number[], name = 'axes'): number[] {
  const counted = axes.map((axis) => axisIn(rank, axis, name));
  return new Set(counted).size === counted.length ? counted : refuseOption(name, 'different axes', axes);
}

/** The shape that some broadcast to, by NumPy's rule. `what` names them in a refusal. */
export function broadcastShapes(shapes: readonly Shape[], what = 'the shapes'): Shape {
  const rank = Math.max(0, ...shapes.map(({ length }) => length));
  return indices(rank).map((axis) => {
    const sizes = shapes.map((shape) => shape[axis - rank + shape.length] ?? 1).filter((size) => size !== 1);
    const size = sizes.reduce(knownOr, sizes[0] ?? 1);
    if (!sizes.some((other) => differ(other, size))) return size;
    const rule = 'from the last axis back, sizes must be equal or 1';
    return refuseShape(`${what} do not broadcast: ${shapes.map(formatShape).join(' and ')}; ${rule}`);
  });
}
