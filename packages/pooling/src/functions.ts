import type { FloatDType, Tensor } from '@visionops/core';
import { call } from '@visionops/core/operator';
import { type LoweredOperator, lowered, type View } from '@visionops/core/primitives';
import {
  lowerAdaptiveAvgPool,
  lowerAdaptiveMaxPool,
  lowerAvgPool,
  lowerMaxPool,
  lowerMaxPoolWithIndices,
} from './lower.js';
import {
  type AdaptivePool2dOptions,
  type AvgPool2dOptions,
  adaptiveSchema,
  avgPoolSchema,
  type MaxPool2dOptions,
  maxPoolSchema,
} from './options.js';

type MaxDType = FloatDType | 'uint8' | 'int8' | 'int32';

/** The definition of `maxPool2d`, for `inferShape`. */
export const maxPool2dOp: LoweredOperator<
  Record<'x', View>,
  Record<'y', View>,
  MaxPool2dOptions
> = /* @__PURE__ */ lowered({
  name: 'maxPool2d',
  inputs: { x: 'required' },
  options: maxPoolSchema,
  lower: lowerMaxPool,
});

/** The largest pixel of each window. Padding never wins, and NaN always does. */
export function maxPool2d<D extends MaxDType>(x: Tensor<D>, options: MaxPool2dOptions): Tensor<D> {
  return call(maxPool2dOp, { x }, options).y as Tensor<D>;
}

/** The definition of `maxPool2dWithIndices`, for `inferShape`. */
export const maxPool2dWithIndicesOp: LoweredOperator<
  Record<'x', View>,
  Record<'y' | 'indices', View>,
  MaxPool2dOptions
> = /* @__PURE__ */ lowered({
  name: 'maxPool2dWithIndices',
  inputs: { x: 'required' },
  options: maxPoolSchema,
  lower: lowerMaxPoolWithIndices,
});

/** `maxPool2d`, and where in its channel each maximum first stands, as `row * width + column`. */
export function maxPool2dWithIndices<D extends MaxDType>(
  x: Tensor<D>,
  options: MaxPool2dOptions,
): { y: Tensor<D>; indices: Tensor<'int64'> } {
  return call(maxPool2dWithIndicesOp, { x }, options) as { y: Tensor<D>; indices: Tensor<'int64'> };
}

/** The definition of `avgPool2d`, for `inferShape`. */
export const avgPool2dOp: LoweredOperator<
  Record<'x', View>,
  Record<'y', View>,
  AvgPool2dOptions
> = /* @__PURE__ */ lowered({
  name: 'avgPool2d',
  inputs: { x: 'required' },
  options: avgPoolSchema,
  lower: lowerAvgPool,
});

/** The mean of each window. */
export function avgPool2d<D extends FloatDType>(x: Tensor<D>, options: AvgPool2dOptions): Tensor<D> {
  return call(avgPool2dOp, { x }, options).y as Tensor<D>;
}

/** The definition of `adaptiveAvgPool2d`, for `inferShape`. */
export const adaptiveAvgPool2dOp: LoweredOperator<
  Record<'x', View>,
  Record<'y', View>,
  AdaptivePool2dOptions
> = /* @__PURE__ */ lowered({
  name: 'adaptiveAvgPool2d',
  inputs: { x: 'required' },
  options: adaptiveSchema,
  lower: lowerAdaptiveAvgPool,
});

/** The mean of each of `outputSize` windows that together cover x. A size of 1 is the global average. */
export function adaptiveAvgPool2d<D extends FloatDType>(
  x: Tensor<D>,
  options: AdaptivePool2dOptions,
): Tensor<D> {
  return call(adaptiveAvgPool2dOp, { x }, options).y as Tensor<D>;
}

/** The definition of `adaptiveMaxPool2d`, for `inferShape`. */
export const adaptiveMaxPool2dOp: LoweredOperator<
  Record<'x', View>,
  Record<'y', View>,
  AdaptivePool2dOptions
> = /* @__PURE__ */ lowered({
  name: 'adaptiveMaxPool2d',
  inputs: { x: 'required' },
  options: adaptiveSchema,
  lower: lowerAdaptiveMaxPool,
});

/** As `adaptiveAvgPool2d`, with the largest pixel of each window. */
export function adaptiveMaxPool2d<D extends MaxDType>(
  x: Tensor<D>,
  options: AdaptivePool2dOptions,
): Tensor<D> {
  return call(adaptiveMaxPool2dOp, { x }, options).y as Tensor<D>;
}
