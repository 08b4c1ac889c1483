/** The loops of the primitives' reference kernels. */
import type { OperandSpec } from '../contract/backend.js';
import type { Shape } from '../values/shape.js';

export type Strided = Pick<Required<OperandSpec>, 'strides' | 'offset'>;

/** A reference kernel's array, whose elements it moves or compares without knowing their type. */
export type Elements = Record<number, number | bigint>;

/** A primitive's specs always have their strides. */
export function stridedSpecs(
  specs: Readonly<Record<string, OperandSpec>>,
): Record<string, Required<OperandSpec>> {
  return specs as Record<string, Required<OperandSpec>>;
}

/** Visits every index of `shape` in row-major order, with the place of its element in each operand. */
export function forEachElement(
  shape: Shape,
  operands: readonly Strided[],
  visit: (places: readonly number[], index: readonly number[]) => void,
): void {
  if (shape.includes(0)) return;
  const index = shape.map(() => 0);
  const places = operands.map(({ offset }) => offset);
  const move = (axis: number, distance: number): void => {
    index[axis] += distance;
    for (let i = 0; i < places.length; i++) places[i] += distance * operands[i].strides[axis];
  };
  for (;;) {
    visit(places, index);
    let axis = shape.length - 1;
    for (; axis >= 0 && index[axis] === shape[axis] - 1; axis--) move(axis, -index[axis]);
    if (axis < 0) return;
    move(axis, 1);
  }
}

/** Where an index points along an axis of `size`. A negative one counts from the end. -1 if it is outside. */
export function resolveIndex(index: number | bigint, size: number): number {
  const counted = index < 0 ? Number(index) + size : Number(index);
  return counted >= 0 && counted < size ? counted : -1;
}
