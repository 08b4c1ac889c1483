/** The losses of the difference between a prediction and its target. */
import type { DType, FloatDType, Tensor } from '@visionops/core';
import { call, expectDType, expectShape, FLOAT_DTYPES } from '@visionops/core/operator';
import { type Formula, type LoweredOperator, lowered, type View } from '@visionops/core/primitives';
import { type LossOptions, reduced, reduction } from './reduction.js';

type Inputs = { x: View; target: View };
type Definition = LoweredOperator<Inputs, { y: View }, LossOptions>;

function distanceOp(name: string, lossOf: (difference: Formula) => Formula): Definition {
  return lowered({
    name,
    inputs: { x: 'required', target: 'required' },
    options: { reduction },
    lower({ x, target }: Inputs, settings) {
      expectDType('x', x, FLOAT_DTYPES);
      expectDType('target', target, [x.dtype]);
      // A target of [N] would broadcast with [N, 1], and give a loss that looks right.
      const shape = expectShape('target', target, x.shape, "x's shape, since a loss does not broadcast");
      return { y: reduced(lossOf(['sub', x, target]), { shape, dtype: x.dtype }, settings.reduction) };
    },
  });
}

/** The definition of `mseLoss`. */
export const mseLossOp: Definition = /* @__PURE__ */ distanceOp('mseLoss', (error) => ['mul', error, error]);
/** The mean of `(x - target)²`. */
export function mseLoss<D extends DType>(
  x: Tensor<D>,
  target: Tensor<NoInfer<D>>,
  options?: LossOptions,
): Tensor<D & FloatDType> {
  return call(mseLossOp, { x, target }, options).y as Tensor<D & FloatDType>;
}

/** The definition of `l1Loss`. */
export const l1LossOp: Definition = /* @__PURE__ */ distanceOp('l1Loss', (error) => ['abs', error]);
/** The mean of `|x - target|`. */
export function l1Loss<D extends DType>(
  x: Tensor<D>,
  target: Tensor<NoInfer<D>>,
  options?: LossOptions,
): Tensor<D & FloatDType> {
  return call(l1LossOp, { x, target }, options).y as Tensor<D & FloatDType>;
}
