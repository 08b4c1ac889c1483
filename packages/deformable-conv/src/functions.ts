import type { FloatDType, Tensor } from '@visionops/core';
import {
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
import { type DeformableConv2dOptions, schema } from './options.js';
import { backward, forward } from './reference.js';
import {
  type BackwardInputs,
  type BackwardOutputs,
  type DeformableConv2dParams,
  type Inputs,
  type Outputs,
  resolveBackward,
  resolveForward,
} from './shape.js';

type Gradient = keyof BackwardOutputs | 'slope';

/** What the backward kernels compute. The forward links to this alone, which keeps its bundle small. */
const backwardKernel: Operator<
  BackwardInputs,
  BackwardOutputs,
  DeformableConv2dOptions,
  DeformableConv2dParams
> = {
  id: 'deformableConv2dBackward@1',
  name: 'deformableConv2dBackward',
  inputs: {
    dy: 'required',
    x: 'required',
    offset: 'required',
    weight: 'required',
    y: 'optional',
    mask: 'option',
    bias: 'unused',
    residual: 'unused',
  },
  options: schema,
  resolve: resolveBackward,
  reference: backward,
};

/** The definition of `deformableConv2d`, for `inferShape`. */
export const deformableConv2dOp: Operator<
  Inputs & Slope,
  Outputs,
  DeformableConv2dOptions,
  DeformableConv2dParams
> = /* @__PURE__ */ withEpilogue({
  id: 'deformableConv2d@1',
  name: 'deformableConv2d',
  inputs: {
    x: 'required',
    offset: 'required',
    weight: 'required',
    mask: 'option',
    bias: 'option',
    residual: 'option',
  },
  options: schema,
  resolve: resolveForward,
  reference: forward,
  gradient: /* @__PURE__ */ convolutionGradient(backwardKernel, 'offset', 'mask'),
});

/** The definition of `deformableConv2dBackward`, for `inferShape`. */
export const deformableConv2dBackwardOp: Operator<
  BackwardInputs & Slope,
  BackwardOutputs,
  DeformableConv2dOptions,
  DeformableConv2dParams
> = /* @__PURE__ */ withEpilogueGradient(backwardKernel, deformableConv2dOp);

/**
 * conv2d whose taps are each moved by `offset` and read bilinearly, then scaled by `options.mask`.
 * By default offset is `[N, 2 * G * kH * kW, Hout, Wout]`: per deformable group and tap, rows then columns.
 */
export function deformableConv2d<D extends FloatDType, Given extends FloatDType = never>(
  x: Tensor<D>,
  offset: Tensor<NoInfer<D>>,
  weight: Tensor<NoInfer<D>>,
  options?: DeformableConv2dOptions<OptionDType<D, Given>>,
): Tensor<D> {
  return call(deformableConv2dOp, { x, offset, weight, slope: slopeOf(options) }, options).y as Tensor<D>;
}

/** The gradients of `deformableConv2d` that `want` asks for. `options` is the forward call's own, mask included. */
export function deformableConv2dBackward<
  D extends FloatDType,
  const W extends Want<Gradient, NoInfer<D>>,
  Given extends FloatDType = never,
>(
  saved: ConvolutionSaved<D> & { readonly offset: Tensor<NoInfer<D>> },
  want: Only<W, Gradient>,
  options?: DeformableConv2dOptions<OptionDType<D, Given>>,
): Gradients<W, D> {
  return callConvolutionBackward(deformableConv2dBackwardOp, saved, want as W, options);
}
