/** The few forms that the operators have: for each, a maker of the definition and one of the function. */
import type { DType, Tensor } from '@visionops/core';
import { call, expectDType, type OptionSchema, optional, real } from '@visionops/core/operator';
import { type Formula, type LoweredOperator, lowered, map, type View } from '@visionops/core/primitives';
import { comparable, dtypeOf, FLOAT, type Operand } from './operands.js';

export type Result = { y: View };
export type NoOptions = Readonly<Record<string, never>>;

export type UnaryOp<Options = NoOptions> = LoweredOperator<{ x: View }, Result, Options>;
export type BinaryOp = LoweredOperator<{ a: Operand; b: Operand }, Result, NoOptions>;

export type Unary = <D extends DType>(x: Tensor<D>) => Tensor<D>;
export type Tunable<Options> = <D extends DType>(x: Tensor<D>, options?: Options) => Tensor<D>;
/** With one type parameter, two different dtypes would be taken for their union. */
export type Binary = <A extends DType, B extends A = A>(
  a: Tensor<A> | number,
  b: Tensor<B> | number,
) => Tensor<B>;
export type Comparison = <A extends DType, B extends A = A>(
  a: Tensor<A> | number,
  b: Tensor<B> | number,
) => Tensor<'bool'>;

/** `defaults` has the options, which are all finite numbers. */
function withConstants<Constants extends Record<string, number>, Options>(
  name: string,
  dtypes: readonly DType[],
  defaults: Constants,
  formula: (x: View, constants: Constants) => Formula,
): UnaryOp<Options> {
  const parsers = Object.entries(defaults).map(([key, value]) => [key, optional(real, value)]);
  return lowered({
    name,
    inputs: { x: 'required' },
    options: Object.fromEntries(parsers) as OptionSchema<Constants> & object,
    lower({ x }: { x: View }, constants: Constants) {
      expectDType('x', x, dtypes);
      return { y: map(formula(x, constants)) };
    },
  });
}

export function unaryOp(name: string, dtypes: readonly DType[], formula: (x: View) => Formula): UnaryOp {
  return withConstants(name, dtypes, {}, formula);
}

export function activationOp<Constants extends Record<string, number>, Options>(
  name: string,
  defaults: Constants,
  formula: (x: View, constants: Constants) => Formula,
): UnaryOp<Options> {
  return withConstants(name, FLOAT, defaults, formula);
}

function ofTwo(name: string, lower: (a: Operand, b: Operand) => View): BinaryOp {
  return lowered({
    name,
    inputs: { a: 'operand', b: 'operand' },
    options: {},
    lower: ({ a, b }: { a: Operand; b: Operand }) => ({ y: lower(a, b) }),
  });
}

export function binaryOp(
  name: string,
  dtypes: readonly DType[],
  formula: (a: Operand, b: Operand, dtype: DType) => Formula,
): BinaryOp {
  return ofTwo(name, (a, b) => {
    const dtype = dtypeOf({ a, b }, dtypes);
    return map(formula(a, b, dtype), { dtype });
  });
}

export function comparisonOp(name: string, formula: (a: Operand, b: Operand) => Formula): BinaryOp {
  return ofTwo(name, (a, b) => {
    const dtype = dtypeOf({ a, b });
    return map(formula(comparable(a, dtype), comparable(b, dtype)), { dtype: 'bool' });
  });
}

export function unary(operator: UnaryOp): Unary {
  return (x) => call(operator, { x }, undefined).y as never;
}

export function tunable<Options>(operator: UnaryOp<Options>): Tunable<Options> {
  return (x, options) => call(operator, { x }, options).y as never;
}

export function binary(operator: BinaryOp): Binary {
  return (a, b) => call(operator, { a, b }, undefined).y as never;
}

export function comparison(operator: BinaryOp): Comparison {
  return binary(operator) as Comparison;
}
