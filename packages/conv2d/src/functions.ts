import type { DType, FloatDType, Tensor } from '@visionops/core';
import {
  CONVOLUTION_BACKWARD_INPUTS,
  CONVOLUTION_INPUTS,
  type ConvolutionBackwardInputs,
  type ConvolutionGradients,
  type ConvolutionParams,
  type ConvolutionSaved,
  callConvolutionBackward,
  convolutionGradient,
  type OptionDType,
  type Slope,
  slopeOf,
  withEpilogue,
  withEpilogueGradient,
} from '@visionops/core/convolution';
import { call, type Gradients, type Only, type Operator, type Want } from '@visionops/core/operator';
import { type Conv2dOptions, type Conv2dResult, schema } from './options.js';
import { backward, forward } from './reference.js';
import { type Inputs, type Outputs, resolveBackward, resolveForward } from './shape.js';

type Gradient = keyof ConvolutionGradients | 'slope';

/** What the backward kernels compute. The forward links to this alone, which keeps its bundle small. */
const backwardKernel: Operator<
  ConvolutionBackwardInputs,
  ConvolutionGradients,
  Conv2dOptions,
  ConvolutionParams
> = {
  id: 'conv2dBackward@1',
  name: 'conv2dBackward',
  inputs: CONVOLUTION_BACKWARD_INPUTS,
  options: schema,
  resolve: resolveBackward,
  reference: backward,
};

/** The definition of `conv2d`, for `inferShape`. */
export const conv2dOp: Operator<Inputs & Slope, Outputs, Conv2dOptions, ConvolutionParams> =
  /* @__PURE__ */ withEpilogue({
    id: 'conv2d@1',
    name: 'conv2d',
    inputs: CONVOLUTION_INPUTS,
    options: schema,
    resolve: resolveForward,
    reference: forward,
    gradient: /* @__PURE__ */ convolutionGradient(backwardKernel),
  });

/** The definition of `conv2dBackward`, for `inferShape`. */
export const conv2dBackwardOp: Operator<
  ConvolutionBackwardInputs & Slope,
  ConvolutionGradients,
  Conv2dOptions,
  ConvolutionParams
> = /* @__PURE__ */ withEpilogueGradient(backwardKernel, conv2dOp);

/**
 * `activation(x ⋆ weight + bias + residual)`, a cross-correlation as in PyTorch. By default x is
 * `[N, Cin, H, W]` and weight is `[Cout, Cin / groups, kH, kW]`. Integer sums wrap, and int8 gives int32.
 */
export function conv2d<D extends DType, Given extends DType = never>(
  x: Tensor<D>,
  weight: Tensor<NoInfer<D>>,
  options?: Conv2dOptions<OptionDType<Conv2dResult<D>, Given>>,
): Tensor<Conv2dResult<D>> {
  return call(conv2dOp, { x, weight, slope: slopeOf(options) }, options).y as Tensor<Conv2dResult<D>>;
}

/** The gradients of `conv2d` that `want` asks for. `options` is the forward call's own. */
export function conv2dBackward<
  D extends FloatDType,
  const W extends Want<Gradient, NoInfer<D>>,
  Given extends DType = never,
>(
  saved: ConvolutionSaved<D>,
  want: Only<W, Gradient>,
  options?: Conv2dOptions<OptionDType<D, Given>>,
): Gradients<W, D> {
  return callConvolutionBackward(conv2dBackwardOp, saved, want as W, options);
}
