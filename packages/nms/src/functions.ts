import type { FloatDType, Tensor } from '@visionops/core';
import { call } from '@visionops/core/operator';
import { type LoweredOperator, lowered, type View } from '@visionops/core/primitives';
import { lowerNms, type Views } from './lower.js';
import { type NmsOptions, schema } from './options.js';

/** What `nms` and `batchedNms` give. */
export interface NmsResult {
  /** `[..., maxOutputs]`: the kept boxes, best first, and then -1. */
  indices: Tensor<'int64'>;
  /** `[...]`: how many were kept. */
  count: Tensor<'int64'>;
}

/** The definition of `nms`, for `inferShape`. */
export const nmsOp: LoweredOperator<
  Record<'boxes' | 'scores', View>,
  Record<'indices' | 'count', View>,
  NmsOptions
> = /* @__PURE__ */ lowered({
  name: 'nms',
  inputs: { boxes: 'required', scores: 'required' },
  options: schema,
  lower: lowerNms,
});

/**
 * Goes through `boxes`, `[..., K, 4]`, by falling `scores`, `[..., K]`, and keeps each that overlaps no kept one
 * too much. The axes before K broadcast, and each set of K is suppressed alone.
 */
export function nms(boxes: Tensor<FloatDType>, scores: Tensor<FloatDType>, options: NmsOptions): NmsResult {
  return call(nmsOp, { boxes, scores }, options) as NmsResult;
}

/** The definition of `batchedNms`, for `inferShape`. */
export const batchedNmsOp: LoweredOperator<
  Record<'boxes' | 'scores' | 'classes', View>,
  Record<'indices' | 'count', View>,
  NmsOptions
> = /* @__PURE__ */ lowered({
  name: 'batchedNms',
  inputs: { boxes: 'required', scores: 'required', classes: 'required' },
  options: schema,
  lower: (inputs: Views<'boxes' | 'scores' | 'classes'>, settings) =>
    lowerNms(inputs, settings, inputs.classes),
});

/** As `nms`, but only boxes of the same class suppress each other. `classes` has an integer for each score. */
export function batchedNms(
  boxes: Tensor<FloatDType>,
  scores: Tensor<FloatDType>,
  classes: Tensor<'int64' | 'int32' | 'int8' | 'uint8'>,
  options: NmsOptions,
): NmsResult {
  return call(batchedNmsOp, { boxes, scores, classes }, options) as NmsResult;
}
