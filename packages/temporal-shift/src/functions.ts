import type { FloatDType, Tensor } from '@visionops/core';
import {
  call,
  callBackward,
  type Gradients,
  type Only,
  type Operator,
  type Want,
} from '@visionops/core/operator';
import { schema, stepSchema, type TemporalShiftOptions, type TemporalShiftStepOptions } from './options.js';
import { backward, forward, step } from './reference.js';
import {
  resolveBackward,
  resolveForward,
  resolveStep,
  type TemporalShiftParams,
  type TemporalShiftStepParams,
  type Tensors,
} from './shape.js';

/** The definition of `temporalShiftBackward`, for `inferShape`. */
export const temporalShiftBackwardOp: Operator<
  Tensors<'dy'>,
  Tensors<'x'>,
  TemporalShiftOptions,
  TemporalShiftParams
> = {
  id: 'temporalShiftBackward@1',
  name: 'temporalShiftBackward',
  inputs: { dy: 'required' },
  options: schema,
  resolve: resolveBackward,
  reference: backward,
};

/** The definition of `temporalShift`, for `inferShape`. */
export const temporalShiftOp: Operator<
  Tensors<'x'>,
  Tensors<'y'>,
  TemporalShiftOptions,
  TemporalShiftParams
> = {
  id: 'temporalShift@1',
  name: 'temporalShift',
  inputs: { x: 'required' },
  options: schema,
  resolve: resolveForward,
  reference: forward,
  gradient: { backward: temporalShiftBackwardOp, of: ['x'], saves: () => [] },
};

/** The definition of `temporalShiftStep`, for `inferShape`. */
export const temporalShiftStepOp: Operator<
  Tensors<'x' | 'cache'>,
  Tensors<'y' | 'cache'>,
  TemporalShiftStepOptions,
  TemporalShiftStepParams
> = {
  id: 'temporalShiftStep@1',
  name: 'temporalShiftStep',
  inputs: { x: 'required', cache: 'required' },
  options: stepSchema,
  resolve: resolveStep,
  reference: step,
};

/**
 * Moves one share of the channels a frame forward in time and another a frame back, with zeros at the ends of
 * each clip. By default x is `[N * segments, C, H, W]`.
 */
export function temporalShift<D extends FloatDType>(x: Tensor<D>, options: TemporalShiftOptions): Tensor<D> {
  return call(temporalShiftOp, { x }, options).y as Tensor<D>;
}

/** The gradient of `temporalShift`, if `want` asks for it: the opposite shift. */
export function temporalShiftBackward<D extends FloatDType, const W extends Want<'x', NoInfer<D>>>(
  saved: { readonly dy: Tensor<D> },
  want: Only<W, 'x'>,
  options: TemporalShiftOptions,
): Gradients<W, D> {
  return callBackward(temporalShiftBackwardOp, saved, want as W, options);
}

/**
 * The causal shift for live video, one frame per stream. y is x with its first channels replaced by `cache`
 * (zeros at first); the returned cache is a new tensor that holds those channels of x, for the next frame.
 */
export function temporalShiftStep<D extends FloatDType>(
  x: Tensor<D>,
  cache: Tensor<NoInfer<D>>,
  options?: TemporalShiftStepOptions,
): { y: Tensor<D>; cache: Tensor<D> } {
  return call(temporalShiftStepOp, { x, cache }, options) as { y: Tensor<D>; cache: Tensor<D> };
}
