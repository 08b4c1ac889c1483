/** Scalar expressions, written as S-expressions: `['mul', x, ['sigmoid', x]]`. */
import type { TensorSpec } from '../values/shape.js';

/** `round` takes halves to even. Integers have `neg` and `abs`, and the four roundings leave them as they are. */
export type UnaryOp =
  | ('neg' | 'abs' | 'floor' | 'ceil' | 'round' | 'trunc')
  | ('sqrt' | 'exp' | 'expm1' | 'log' | 'log1p' | 'sin' | 'cos' | 'tanh' | 'erf' | 'sigmoid');

/**
 * `rem` has the dividend's sign. `min` and `max` pass NaN on, and at a tie their gradient goes to the second
 * operand. Comparisons give 1 or 0. Integers wrap, `div` truncates, and dividing one by 0 gives 0.
 */
export type BinaryOp = 'add' | 'sub' | 'mul' | 'div' | 'rem' | 'pow' | 'min' | 'max' | 'eq' | 'lt' | 'le';

/** Over the axes of a `reduce`. The extrema pass NaN on. Over nothing, each gives its identity. */
export type ReduceOp = 'sum' | 'prod' | 'amin' | 'amax';

/** A leaf is a number, or a tensor that stands for each of its elements in turn. */
export type Expression<Leaf extends TensorSpec = TensorSpec> =
  | number
  | Leaf
  | readonly [UnaryOp | ReduceOp, Expression<Leaf>]
  | readonly [BinaryOp, Expression<Leaf>, Expression<Leaf>]
  /** The second where the first is not 0, and otherwise the third. */
  | readonly ['select', Expression<Leaf>, Expression<Leaf>, Expression<Leaf>]
  /** The element's index along an axis of the broadcast shape. */
  | readonly ['coordinate', number]
  /** The value of the first, with the gradient of the second. `0` there stops the gradient. */
  | readonly ['differentiateAs', Expression<Leaf>, Expression<Leaf>];

/** An expression that is no leaf. */
export type Compound<Leaf extends TensorSpec = TensorSpec> = readonly [string, ...Expression<Leaf>[]];

export function isCompound<Leaf extends TensorSpec>(
  expression: Expression<Leaf> | Compound<Leaf>,
): expression is Compound<Leaf> {
  return Array.isArray(expression);
}
