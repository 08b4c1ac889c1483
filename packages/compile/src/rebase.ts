/**
 * Moves a view to other memory. `from` covers the view's buffer, and `to`, of the same shape, says where each of
 * those elements is to be found instead. Layout assignment, the removal of copies and fusion all come down to this.
 */
import type { View } from './graph.js';
import { orderOf } from './views.js';

export interface Move {
  readonly from: View;
  readonly to: View;
}

/** Neighbouring axes that continue one another on both sides, and their strides there. */
interface Run {
  size: number;
  from: number;
  to: number;
}

/** The outermost first, so that a place in the old buffer is a number with one digit for each. */
function runsOf({ from, to }: Move): Run[] {
  const runs: Run[] = [];
  for (const axis of orderOf(from)) {
    const size = from.shape[axis];
    if (size === 1) continue;
    const outer = runs.at(-1)?.to === size * to.strides[axis] ? runs.pop() : undefined;
    runs.push({ size: size * (outer?.size ?? 1), from: from.strides[axis], to: to.strides[axis] });
  }
  return runs;
}

/** The same elements in the new memory. Strides can say that unless a digit carries somewhere in the view. */
export function rebase(view: View, move: Move): View | undefined {
  const { buffer, dtype } = move.to;
  if (view.shape.includes(0)) return { ...view, buffer, dtype, offset: 0 };
  const strides = view.shape.map(() => 0);
  let { offset } = move.to;
  for (const run of runsOf(move)) {
    const digitOf = (place: number): number => Math.trunc(place / run.from) % run.size;
    let low = digitOf(view.offset);
    let high = low;
    offset += low * run.to;
    for (let axis = 0; axis < strides.length; axis++) {
      const digit = view.shape[axis] > 1 ? digitOf(view.strides[axis]) : 0;
      if (digit < 0) low += digit * (view.shape[axis] - 1);
      else high += digit * (view.shape[axis] - 1);
      strides[axis] += digit * run.to;
    }
    if (low < 0 || high >= run.size) return undefined;
  }
  // An axis of size 1 keeps its stride, so that a result's strides stay positive.
  const kept = strides.map((stride, axis) => (view.shape[axis] === 1 ? view.strides[axis] : stride));
  return { buffer, dtype, shape: view.shape, strides: kept, offset };
}

/** The sizes that each axis splits into, so that none spans two runs. The finer view can often be rebased. */
export function factorsOf(view: View, move: Move): number[][] {
  const runs = runsOf(move);
  return view.shape.map((whole, axis) => {
    const factors: number[] = [];
    let size = whole;
    for (const run of runs) {
      const inner = run.from / Math.abs(view.strides[axis]);
      if (!Number.isInteger(inner) || inner <= 1 || inner >= size || size % inner > 0) continue;
      factors.push(size / inner);
      size = inner;
    }
    return [...factors, size];
  });
}

/** The view with each axis split into its factors. One of size 1 becomes as many of size 1. */
export function split(view: View, factors: readonly (readonly number[])[]): View {
  const shape: number[] = [];
  const strides: number[] = [];
  for (const [axis, sizes] of factors.entries()) {
    let inner = view.shape[axis];
    for (const size of sizes) {
      shape.push(Math.min(size, view.shape[axis]));
      inner = Math.max(inner / size, 1);
      strides.push(inner * view.strides[axis]);
    }
  }
  return { ...view, shape, strides };
}
