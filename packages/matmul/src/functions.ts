import type { DType, Tensor } from '@visionops/core';
import { call, flag, optional, type Parser } from '@visionops/core/operator';
import { type LoweredOperator, lowered } from '@visionops/core/primitives';
import { type LinearInputs, lowerLinear, lowerMatmul, type MatmulInputs, type Result } from './lower.js';
import type { FactorDType, LinearOptions, MatmulOptions, ProductDType } from './options.js';

const transposed: Parser<boolean> = /* @__PURE__ */ optional(flag, false);

/** The definition of `matmul`. */
export const matmulOp: LoweredOperator<MatmulInputs, Result, MatmulOptions> = /* @__PURE__ */ lowered({
  name: 'matmul',
  inputs: { a: 'required', b: 'required', bias: 'option' },
  options: { transposeA: transposed, transposeB: transposed },
  lower: lowerMatmul,
});
/** `[..., M, K]` times `[..., K, N]`. The leading axes broadcast, a 1-D factor is a vector, and bytes give int32. */
export function matmul<D extends DType>(
  a: Tensor<D>,
  b: Tensor<FactorDType<NoInfer<D>>>,
  options?: MatmulOptions<ProductDType<NoInfer<D>>>,
): Tensor<ProductDType<D>> {
  return call(matmulOp, { a, b }, options).y as Tensor<ProductDType<D>>;
}

/** The definition of `linear`. */
export const linearOp: LoweredOperator<LinearInputs, Result, LinearOptions> = /* @__PURE__ */ lowered({
  name: 'linear',
  inputs: { x: 'required', weight: 'required', bias: 'option' },
  options: {},
  lower: lowerLinear,
});
/** A fully connected layer: x is `[..., in]`, weight is `[out, in]`, and the result is `[..., out]`. */
export function linear<D extends DType>(
  x: Tensor<D>,
  weight: Tensor<FactorDType<NoInfer<D>>>,
  options?: LinearOptions<ProductDType<NoInfer<D>>>,
): Tensor<ProductDType<D>> {
  return call(linearOp, { x, weight }, options).y as Tensor<ProductDType<D>>;
}
