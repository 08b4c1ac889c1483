import { type DType, type FloatDType, fits } from '../values/dtype.js';
import { OpError, refuse } from '../values/errors.js';
import { formatShape, type Shape, type TensorSpec } from '../values/shape.js';

/** The dtypes with fractions. */
export const FLOAT_DTYPES: readonly FloatDType[] = ['float32', 'float64', 'float16'];

/** Every dtype but bool. */
export const NUMERIC_DTYPES: readonly DType[] = [
  'float32',
  'float64',
  'float16',
  'int8',
  'uint8',
  'int32',
  'int64',
];

/** Whether two sizes are both known, and not equal. */
export function differ(a: number, b: number): boolean {
  return a < b || a > b;
}

/** `size`, or `fallback` when it is unknown. */
export function knownOr(size: number, fallback: number): number {
  return Number.isNaN(size) ? fallback : size;
}

/** Throws `SHAPE_MISMATCH`. */
export function refuseShape(message: string): never {
  throw new OpError('SHAPE_MISMATCH', message);
}

/** Refuses a tensor whose dtype is not among `allowed`. An absent tensor passes. */
export function expectDType(name: string, spec: TensorSpec | undefined, allowed: readonly DType[]): void {
  if (!spec || allowed.includes(spec.dtype)) return;
  throw new OpError('DTYPE_MISMATCH', `${name} must be ${allowed.join(' or ')}, got ${spec.dtype}`);
}

/** Refuses an option's value that is to be stored as `dtype`, and that it cannot hold. */
export function expectHeldBy(name: string, value: number, dtype: DType): void {
  if (!fits(value, dtype)) refuse('INVALID_OPTION', name, `a number that ${dtype} can hold`, value);
}

/** Refuses a tensor without one size per axis. `axes` are their names, for the message. */
export function expectRank(name: string, { shape }: TensorSpec, axes: readonly string[]): void {
  if (shape.length === axes.length) return;
  refuseShape(`${name} must have ${axes.length} dimensions, [${axes.join(', ')}], got ${formatShape(shape)}`);
}

/**
 * Refuses a tensor of another shape; `why` explains the expected one. An absent tensor passes.
 * Returns `expected`, with any unknown size taken from the tensor.
 */
export function expectShape(
  name: string,
  spec: TensorSpec | undefined,
  expected: Shape,
  why?: string,
): Shape {
  if (!spec) return expected;
  const { shape } = spec;
  if (shape.length !== expected.length || shape.some((size, axis) => differ(size, expected[axis]))) {
    refuseShape(
      `${name} must be ${formatShape(expected)}${why ? ` (${why})` : ''}, got ${formatShape(shape)}`,
    );
  }
  return expected.map((size, axis) => knownOr(size, shape[axis]));
}
