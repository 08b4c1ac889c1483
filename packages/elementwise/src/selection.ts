/** The operators of three operands. */
import type { DType, Tensor } from '@visionops/core';
import { call, expectDType, type Parser, scalar } from '@visionops/core/operator';
import { type Formula, type LoweredOperator, lowered, map, type View } from '@visionops/core/primitives';
import type { NoOptions, Result } from './forms.js';
import { BOOL, comparable, dtypeOf, NUMERIC, type Operand } from './operands.js';
import type { ClampOptions } from './options.js';

type WhereInputs = { condition: View; a: Operand; b: Operand };
type ClampInputs = { x: View; min?: View; max?: View };

/** The definition of `where`. */
export const whereOp: LoweredOperator<WhereInputs, Result, NoOptions> = /* @__PURE__ */ lowered({
  name: 'where',
  inputs: { condition: 'required', a: 'operand', b: 'operand' },
  options: {},
  lower({ condition, a, b }: WhereInputs) {
    expectDType('condition', condition, BOOL);
    return { y: map(['select', condition, a, b], { dtype: dtypeOf({ a, b }) }) };
  },
});
/** a where the bool `condition` holds, and b elsewhere. Two plain numbers give float32. */
export function where<D extends DType = 'float32'>(
  condition: Tensor,
  a: Tensor<D> | number,
  b: Tensor<D> | number,
): Tensor<NoInfer<D>> {
  return call(whereOp, { condition, a, b }, undefined).y as Tensor<D>;
}

/** A bound that is an object goes among the inputs, and is checked there. */
const bound: Parser<number | undefined> = (value, name) =>
  value === undefined || typeof value === 'object' ? undefined : scalar(value, name);

/** The definition of `clamp`. */
export const clampOp: LoweredOperator<ClampInputs, Result, ClampOptions> = /* @__PURE__ */ lowered({
  name: 'clamp',
  inputs: { x: 'required', min: 'optional', max: 'optional' },
  options: { min: bound, max: bound },
  lower(inputs: ClampInputs, numbers) {
    const { x, min = numbers.min, max = numbers.max } = inputs;
    const dtype = dtypeOf({ x, min, max }, NUMERIC);
    // x stands second, so it has the gradient where it equals a bound.
    const raised: Formula = min === undefined ? x : ['max', comparable(min, dtype), x];
    return { y: map(max === undefined ? raised : ['min', comparable(max, dtype), raised]) };
  },
});
/** x, held between `min` and `max`. NaN stays. */
export function clamp<D extends DType>(x: Tensor<D>, options?: ClampOptions<NoInfer<D>>): Tensor<D> {
  const [min, max] = [options?.min, options?.max].map((value) =>
    typeof value === 'object' ? value : undefined,
  );
  return call(clampOp, { x, min, max }, options).y as Tensor<D>;
}
