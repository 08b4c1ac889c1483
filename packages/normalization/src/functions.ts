import type { DType, Tensor } from '@visionops/core';
import { call, integer, layoutOption, optional, type Parser, refuseOption } from '@visionops/core/operator';
import { axesOption, type LoweredOperator, lowered, type View } from '@visionops/core/primitives';
import {
  type BatchNormInputs,
  type Inputs,
  lowerBatchNorm,
  lowerGroupNorm,
  lowerInstanceNorm,
  lowerLayerNorm,
  lowerLogSoftmax,
  lowerSoftmax,
  type Result,
} from './lower.js';
import type {
  BatchNormOptions,
  ChannelNormOptions,
  GroupNormOptions,
  LayerNormOptions,
  ParameterDType,
  SoftmaxOptions,
} from './options.js';
import { BATCH_NORM_INPUTS, eps } from './schema.js';
import { trainBatchNorm, withoutTraining } from './training.js';

type Definition<Options, Given = Inputs> = LoweredOperator<Given, Result, Options>;

const AFFINE = { x: 'required', weight: 'option', bias: 'option' } as const;
const someAxes: Parser<readonly number[]> = (value, name) => {
  const axes = axesOption(value, name);
  return axes.length > 0 ? axes : refuseOption(name, 'one axis or more', value);
};
const lastByDefault: Parser<readonly number[]> = /* @__PURE__ */ optional(someAxes, [-1]);

/** The definition of `batchNorm` with given statistics. Training gives the same shape. */
export const batchNormOp: Definition<ChannelNormOptions, BatchNormInputs> = /* @__PURE__ */ lowered({
  name: 'batchNorm',
  inputs: BATCH_NORM_INPUTS,
  options: { eps, layout: layoutOption },
  lower: lowerBatchNorm,
});
/**
 * `(x - mean) / sqrt(variance + eps) * weight + bias`, with given statistics for each channel. With `training` it
 * uses the batch's own instead, and `mean` and `variance` are the running ones, which it writes to.
 */
export function batchNorm<D extends DType>(
  x: Tensor<D>,
  mean: Tensor<ParameterDType<NoInfer<D>>>,
  variance: Tensor<ParameterDType<NoInfer<D>>>,
  options?: BatchNormOptions<NoInfer<D>>,
): Tensor<D> {
  if (options?.training) return trainBatchNorm(x, mean, variance, options) as Tensor<D>;
  return call(batchNormOp, { x, mean, variance }, withoutTraining(options)).y as Tensor<D>;
}

/** The definition of `instanceNorm`. */
export const instanceNormOp: Definition<ChannelNormOptions> = /* @__PURE__ */ lowered({
  name: 'instanceNorm',
  inputs: AFFINE,
  options: { eps, layout: layoutOption },
  lower: lowerInstanceNorm,
});
/** Gives each channel of each image a mean of 0 and a variance of 1, then applies `weight` and `bias`. */
export function instanceNorm<D extends DType>(
  x: Tensor<D>,
  options?: ChannelNormOptions<NoInfer<D>>,
): Tensor<D> {
  return call(instanceNormOp, { x }, options).y as Tensor<D>;
}

/** The definition of `groupNorm`. */
export const groupNormOp: Definition<GroupNormOptions> = /* @__PURE__ */ lowered({
  name: 'groupNorm',
  inputs: AFFINE,
  options: { groups: /* @__PURE__ */ integer(1), eps, layout: layoutOption },
  lower: lowerGroupNorm,
});
/** As `instanceNorm`, with the statistics shared by each group of channels. */
export function groupNorm<D extends DType>(x: Tensor<D>, options: GroupNormOptions<NoInfer<D>>): Tensor<D> {
  return call(groupNormOp, { x }, options).y as Tensor<D>;
}

/** The definition of `layerNorm`. */
export const layerNormOp: Definition<LayerNormOptions> = /* @__PURE__ */ lowered({
  name: 'layerNorm',
  inputs: AFFINE,
  options: { axis: /* @__PURE__ */ optional(someAxes), eps },
  lower: lowerLayerNorm,
});
/** Gives the elements along some axes a mean of 0 and a variance of 1, then applies `weight` and `bias`. */
export function layerNorm<D extends DType>(x: Tensor<D>, options?: LayerNormOptions<NoInfer<D>>): Tensor<D> {
  return call(layerNormOp, { x }, options).y as Tensor<D>;
}

/** The definition of `softmax`. */
export const softmaxOp: Definition<SoftmaxOptions, { x: View }> = /* @__PURE__ */ lowered({
  name: 'softmax',
  inputs: { x: 'required' },
  options: { axis: lastByDefault },
  lower: lowerSoftmax,
});
/** `exp(x) / sum(exp(x))` along an axis, without overflow. */
export function softmax<D extends DType>(x: Tensor<D>, options?: SoftmaxOptions): Tensor<D> {
  return call(softmaxOp, { x }, options).y as Tensor<D>;
}

/** The definition of `logSoftmax`. */
export const logSoftmaxOp: Definition<SoftmaxOptions, { x: View }> = /* @__PURE__ */ lowered({
  name: 'logSoftmax',
  inputs: { x: 'required' },
  options: { axis: lastByDefault },
  lower: lowerLogSoftmax,
});
/** The logarithm of `softmax`, without underflow. */
export function logSoftmax<D extends DType>(x: Tensor<D>, options?: SoftmaxOptions): Tensor<D> {
  return call(logSoftmaxOp, { x }, options).y as Tensor<D>;
}
