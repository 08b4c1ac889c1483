import {
  applyEpilogue,
  type ConvolutionBackwardInputs,
  type ConvolutionGradients,
  type ConvolutionInputs,
  type ConvolutionParams,
  channelOf,
  correlate,
  forEachProduct,
  gather,
  reverseEpilogue,
  scatter,
} from '@visionops/core/convolution';
import type { Inputs, Outputs } from './shape.js';

function forwardFloat(params: ConvolutionParams, inputs: ConvolutionInputs, y: Float64Array): void {
  gather(params, inputs.x, inputs.weight, y);
  applyEpilogue(params, inputs, y);
}

// In both integer kernels, it is the store into the typed array that wraps each sum.

function forwardInt32(params: ConvolutionParams, inputs: ConvolutionInputs<Int32Array>, y: Int32Array): void {
  const { x, weight, bias, residual } = inputs;
  if (residual) y.set(residual);
  if (bias) for (let i = 0; i < y.length; i++) y[i] += bias[channelOf(params.y, i)];
  forEachProduct(params, (w, xi, xStep, yi, yStep, count) => {
    for (let k = 0; k < count; k++) y[yi + k * yStep] += Math.imul(x[xi + k * xStep], weight[w]);
  });
}

function forwardInt64(
  params: ConvolutionParams,
  inputs: ConvolutionInputs<BigInt64Array>,
  y: BigInt64Array,
): void {
  const { x, weight, bias, residual } = inputs;
  if (residual) y.set(residual);
  if (bias) for (let i = 0; i < y.length; i++) y[i] += bias[channelOf(params.y, i)];
  forEachProduct(params, (w, xi, xStep, yi, yStep, count) => {
    for (let k = 0; k < count; k++) y[yi + k * yStep] += x[xi + k * xStep] * weight[w];
  });
}

export function forward(params: ConvolutionParams, inputs: Inputs, { y }: Outputs): void {
  if (y instanceof Float64Array) forwardFloat(params, inputs as ConvolutionInputs, y);
  else if (y instanceof Int32Array) forwardInt32(params, inputs as ConvolutionInputs<Int32Array>, y);
  else forwardInt64(params, inputs as ConvolutionInputs<BigInt64Array>, y);
}

export function backward(
  params: ConvolutionParams,
  inputs: ConvolutionBackwardInputs,
  gradients: Partial<ConvolutionGradients>,
): void {
  const dsum = reverseEpilogue(params, inputs, gradients);
  if (gradients.x) scatter(params, gradients.x, inputs.weight, dsum);
  if (gradients.weight) correlate(params, inputs.x, gradients.weight, dsum);
}
