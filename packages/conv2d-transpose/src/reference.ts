import {
  adjoint,
  applyEpilogue,
  type ConvolutionBackwardInputs,
  type ConvolutionGradients,
  type ConvolutionInputs,
  type ConvolutionParams,
  correlate,
  gather,
  reverseEpilogue,
  scatter,
} from '@visionops/core/convolution';
import type { Outputs } from './shape.js';

export function forward(params: ConvolutionParams, inputs: ConvolutionInputs, { y }: Outputs): void {
  scatter(adjoint(params), y, inputs.weight, inputs.x);
  applyEpilogue(params, inputs, y);
}

export function backward(
  params: ConvolutionParams,
  inputs: ConvolutionBackwardInputs,
  gradients: Partial<ConvolutionGradients>,
): void {
  const dsum = reverseEpilogue(params, inputs, gradients);
  if (gradients.x) gather(adjoint(params), dsum, inputs.weight, gradients.x);
  if (gradients.weight) correlate(adjoint(params), dsum, gradients.weight, inputs.x);
}
