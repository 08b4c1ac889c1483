import type { FloatDType, Tensor } from '@visionops/core';
import {
  call,
  callBackward,
  type GradientRule,
  type Gradients,
  type Only,
  type Operator,
  type Want,
} from '@visionops/core/operator';
import {
  alignBackwardSchema,
  alignSchema,
  poolBackwardSchema,
  poolSchema,
  type RoiAlignBackwardOptions,
  type RoiAlignOptions,
  type RoiPoolBackwardOptions,
  type RoiPoolOptions,
  type Settings,
} from './options.js';
import { alignBackward, alignForward } from './reference-align.js';
import { poolBackward, poolForward } from './reference-pool.js';
import {
  type AlignBackwardInputs,
  type AlignGradients,
  type ArgmaxOutputs,
  type Inputs,
  type Outputs,
  type PoolBackwardInputs,
  type RoiAlignParams,
  type RoiPoolParams,
  resolveAlign,
  resolveAlignBackward,
  resolvePool,
  resolvePoolBackward,
  resolvePoolWithArgmax,
  withInputShape,
} from './shape.js';

/** The dtypes that boxes may have beside features of dtype `D`: float16 features also take float32 boxes. */
export type RoisDType<D extends FloatDType> = D extends 'float16' ? D | 'float32' : D;

/** The definition of `roiPoolBackward`, for `inferShape`. */
export const roiPoolBackwardOp: Operator<PoolBackwardInputs, Inputs, RoiPoolBackwardOptions, RoiPoolParams> =
  {
    id: 'roiPoolBackward@1',
    name: 'roiPoolBackward',
    inputs: { dy: 'required', rois: 'required', argmax: 'required' },
    options: poolBackwardSchema,
    resolve: resolvePoolBackward,
    reference: poolBackward,
  };

const poolGradient: GradientRule<Inputs, Settings> = {
  backward: roiPoolBackwardOp,
  of: ['x', 'rois'],
  saves: () => ['rois', 'argmax'],
  settings: withInputShape,
};

/** The definition of `roiPoolWithArgmax`, for `inferShape`. */
export const roiPoolWithArgmaxOp: Operator<Inputs, ArgmaxOutputs, RoiPoolOptions, RoiPoolParams> = {
  id: 'roiPoolWithArgmax@1',
  name: 'roiPoolWithArgmax',
  inputs: { x: 'required', rois: 'required' },
  options: poolSchema,
  resolve: resolvePoolWithArgmax,
  reference: poolForward,
  gradient: poolGradient,
};

/** The definition of `roiPool`, for `inferShape`. */
export const roiPoolOp: Operator<Inputs, Outputs, RoiPoolOptions, RoiPoolParams> = {
  id: 'roiPool@1',
  name: 'roiPool',
  inputs: { x: 'required', rois: 'required' },
  options: poolSchema,
  resolve: resolvePool,
  reference: poolForward,
  gradient: /* @__PURE__ */ Object.assign({ forward: roiPoolWithArgmaxOp }, poolGradient),
};

/** The definition of `roiAlignBackward`, for `inferShape`. */
export const roiAlignBackwardOp: Operator<
  AlignBackwardInputs,
  AlignGradients,
  RoiAlignBackwardOptions,
  RoiAlignParams
> = {
  id: 'roiAlignBackward@1',
  name: 'roiAlignBackward',
  inputs: { dy: 'required', rois: 'required' },
  options: alignBackwardSchema,
  resolve: resolveAlignBackward,
  reference: alignBackward,
};

/** The definition of `roiAlign`, for `inferShape`. */
export const roiAlignOp: Operator<Inputs, Outputs, RoiAlignOptions, RoiAlignParams> = {
  id: 'roiAlign@1',
  name: 'roiAlign',
  inputs: { x: 'required', rois: 'required' },
  options: alignSchema,
  resolve: resolveAlign,
  reference: alignForward,
  gradient: { backward: roiAlignBackwardOp, of: ['x'], saves: () => ['rois'], settings: withInputShape },
};

/**
 * The maximum of each bin of each box. `rois` is `[K, 5]`: batch index, x1, y1, x2, y2, in image pixels.
 * By default x is `[N, C, H, W]` and the result `[K, C, outH, outW]`. A box with batch index -1 gives zeros.
 */
export function roiPool<D extends FloatDType>(
  x: Tensor<D>,
  rois: Tensor<RoisDType<NoInfer<D>>>,
  options: RoiPoolOptions,
): Tensor<D> {
  return call(roiPoolOp, { x, rois }, options).y as Tensor<D>;
}

/** `roiPool`, and where each maximum lies, as `row * W + column` or -1. The backward needs that. */
export function roiPoolWithArgmax<D extends FloatDType>(
  x: Tensor<D>,
  rois: Tensor<RoisDType<NoInfer<D>>>,
  options: RoiPoolOptions,
): { y: Tensor<D>; argmax: Tensor<'int32'> } {
  return call(roiPoolWithArgmaxOp, { x, rois }, options) as { y: Tensor<D>; argmax: Tensor<'int32'> };
}

/** The gradients of `roiPool` that `want` asks for. That of `rois` is zero. */
export function roiPoolBackward<
  D extends FloatDType,
  R extends RoisDType<NoInfer<D>>,
  const W extends Want<'x', NoInfer<D>> & Want<'rois', NoInfer<R>>,
>(
  saved: { readonly dy: Tensor<D>; readonly rois: Tensor<R>; readonly argmax: Tensor<'int32'> },
  want: Only<W, 'x' | 'rois'>,
  options: RoiPoolBackwardOptions,
): Gradients<Omit<W, 'rois'>, D> & Gradients<Omit<W, 'x'>, R> {
  return callBackward(roiPoolBackwardOp, saved, want, options) as never;
}

/** The mean of bilinear samples in each bin of each box. Tensors are as in `roiPool`. */
export function roiAlign<D extends FloatDType>(
  x: Tensor<D>,
  rois: Tensor<RoisDType<NoInfer<D>>>,
  options: RoiAlignOptions,
): Tensor<D> {
  return call(roiAlignOp, { x, rois }, options).y as Tensor<D>;
}

/** The gradient of `roiAlign`, if `want` asks for it. */
export function roiAlignBackward<D extends FloatDType, const W extends Want<'x', NoInfer<D>>>(
  saved: { readonly dy: Tensor<D>; readonly rois: Tensor<RoisDType<NoInfer<D>>> },
  want: Only<W, 'x'>,
  options: RoiAlignBackwardOptions,
): Gradients<W, D> {
  return callBackward(roiAlignBackwardOp, saved, want as W, options);
}
