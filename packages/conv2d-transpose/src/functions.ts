import type { FloatDType, Tensor } from '@visionops/core';
import {
  CONVOLUTION_BACKWARD_INPUTS,
  CONVOLUTION_INPUTS,
  type ConvolutionBackwardInputs,
  type ConvolutionGradients,
  type ConvolutionInputs,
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
import { type Conv2dTransposeOptions, schema } from './options.js';
import { backward, forward } from './reference.js';
import { type Outputs, resolveBackward, resolveForward } from './shape.js';

type Gradient = keyof ConvolutionGradients | 'slope';

/** What the backward kernels compute. The forward links to this alone, which keeps its bundle small. */
const backwardKernel: Operator<
  ConvolutionBackwardInputs,
  ConvolutionGradients,
  Conv2dTransposeOptions,
  ConvolutionParams
> = {
  id: 'conv2dTransposeBackward@1',
  name: 'conv2dTransposeBackward',
  inputs: CONVOLUTION_BACKWARD_INPUTS,
  options: schema,
  resolve: resolveBackward,
  reference: backward,
};

/** The definition of `conv2dTranspose`, for `inferShape`. */
export const conv2dTransposeOp: Operator<
  ConvolutionInputs & Slope,
  Outputs,
  Conv2dTransposeOptions,
  ConvolutionParams
> = /* @__PURE__ */ withEpilogue({
  id: 'conv2dTranspose@1',
  name: 'conv2dTranspose',
  inputs: CONVOLUTION_INPUTS,
  options: schema,
  resolve: resolveForward,
  reference: forward,
  gradient: /* @__PURE__ */ convolutionGradient(backwardKernel),
});

/** The definition of `conv2dTransposeBackward`, for `inferShape`. */
export const conv2dTransposeBackwardOp: Operator<
  ConvolutionBackwardInputs & Slope,
  ConvolutionGradients,
  Conv2dTransposeOptions,
  ConvolutionParams
> = /* @__PURE__ */ withEpilogueGradient(backwardKernel, conv2dTransposeOp);

/**
 * The adjoint of conv2d, then bias, residual and activation: input `i` and tap `k` add to output
 * `i * stride + k * dilation - pad`. By default x is `[N, Cin, H, W]` and weight is `[Cin, Cout / groups, kH, kW]`.
 */
export function conv2dTranspose<D extends FloatDType, Given extends FloatDType = never>(
  x: Tensor<D>,
  weight: Tensor<NoInfer<D>>,
  options?: Conv2dTransposeOptions<OptionDType<D, Given>>,
): Tensor<D> {
  return call(conv2dTransposeOp, { x, weight, slope: slopeOf(options) }, options).y as Tensor<D>;
}

/** The gradients of `conv2dTranspose` that `want` asks for. `options` is the forward call's own. */
export function conv2dTransposeBackward<
  D extends FloatDType,
  const W extends Want<Gradient, NoInfer<D>>,
  Given extends FloatDType = never,
>(
  saved: ConvolutionSaved<D>,
  want: Only<W, Gradient>,
  options?: Conv2dTransposeOptions<OptionDType<D, Given>>,
): Gradients<W, D> {
  return callConvolutionBackward(conv2dTransposeBackwardOp, saved, want as W, options);
}
