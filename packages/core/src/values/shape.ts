import { ARRAY_TYPES, type DType } from './dtype.js';
import { OpError, refuse } from './errors.js';

/** A tensor's sizes, outermost first. Elements are dense and row-major. */
export type Shape = readonly number[];

/** A tensor without its values. During static inference an unknown size is NaN; kernels never see one. */
export interface TensorSpec {
  readonly shape: Shape;
  readonly dtype: DType;
}

/** The most elements that a tensor holds, and the largest size, stride, dilation or pad. */
export const MAX_SIZE: number = 2 ** 31 - 1;

export function elementCount(shape: Shape): number {
  return shape.includes(0) ? 0 : shape.reduce((count, size) => count * size, 1);
}

export function byteLength({ shape, dtype }: TensorSpec): number {
  return elementCount(shape) * ARRAY_TYPES[dtype].BYTES_PER_ELEMENT;
}

/** A shape as messages show it, with `?` for an unknown size. */
export function formatShape(shape: Shape): string {
  return `[${shape.map((size) => (Number.isNaN(size) ? '?' : size)).join(', ')}]`;
}

/** Throws `TOO_LARGE` for a shape that no tensor can have. */
export function checkSize(name: string, shape: Shape): void {
  if (elementCount(shape) > MAX_SIZE || shape.some((size) => size > MAX_SIZE)) {
    const limit = `a tensor holds at most ${MAX_SIZE} elements`;
    throw new OpError('TOO_LARGE', `${name} would be ${formatShape(shape)}, but ${limit}`);
  }
}

export function isSize(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0;
}

/** A frozen copy of a caller's shape. A refusal quotes `given`. */
export function parseShape(value: unknown, given: unknown = value): Shape {
  // Adding 0 turns -0 into 0.
  const shape = Array.isArray(value) && Array.from(value, (size) => (isSize(size) ? size + 0 : -1));
  if (!shape || shape.includes(-1)) {
    return refuse('SHAPE_MISMATCH', 'shape', 'an array of integers, none negative', given);
  }
  checkSize('the tensor', shape);
  return Object.freeze(shape);
}

/** The shape that a reshape from `from` asks for, with its -1 worked out. */
export function parseReshape(from: Shape, value: unknown): Shape {
  const count = elementCount(from);
  const free = Array.isArray(value) ? value.indexOf(-1) : -1;
  const fixed = parseShape(free < 0 ? value : (value as Shape).with(free, 1), value);
  const shape = free < 0 ? fixed : Object.freeze(fixed.with(free, count / elementCount(fixed)));
  if (!shape.every(isSize) || elementCount(shape) !== count) {
    refuse('SHAPE_MISMATCH', 'shape', `one of ${count} elements, like ${formatShape(from)}`, value);
  }
  return shape;
}
