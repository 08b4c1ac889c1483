import type { Image } from '../operator/image.js';
import type { ActivationParams } from './options.js';
import type { ConvolutionParams } from './resolve.js';
import type { ConvolutionBackwardInputs, ConvolutionGradients, ConvolutionInputs } from './tensors.js';

/** The channel that element `index` of an image belongs to. */
export function channelOf({ channelStride, channels }: Image, index: number): number {
  return Math.floor(index / channelStride) % channels;
}

function activate(activation: ActivationParams, sum: number): number {
  switch (activation.kind) {
    case 'none':
      return sum;
    case 'relu':
    case 'clamp':
      return Math.min(Math.max(sum, activation.low), activation.high);
    case 'leakyRelu':
      return sum < 0 ? sum * activation.slope : sum;
    case 'sigmoid':
      return 1 / (1 + Math.exp(-sum));
  }
}

/** The gradient before the activation, from the gradient after it and the activation's result. */
function throughActivation(activation: ActivationParams, dy: number, y: number): number {
  switch (activation.kind) {
    case 'none':
      return dy;
    case 'relu':
      return y > 0 ? dy : 0;
    case 'clamp':
      return y > activation.low && y < activation.high ? dy : 0;
    case 'leakyRelu':
      return y > 0 ? dy : dy * activation.slope;
    case 'sigmoid':
      return dy * y * (1 - y);
  }
}

/** y = activation(y + bias + residual). */
export function applyEpilogue(
  params: ConvolutionParams,
  { bias, residual }: ConvolutionInputs,
  y: Float64Array,
): void {
  for (let i = 0; i < y.length; i++) {
    const sum = y[i] + (bias ? bias[channelOf(params.y, i)] : 0) + (residual ? residual[i] : 0);
    y[i] = activate(params.activation, sum);
  }
}

/** Fills the wanted gradients of the bias and the residual, and returns that of the bare convolution. */
export function reverseEpilogue(
  params: ConvolutionParams,
  { dy, y }: ConvolutionBackwardInputs,
  { bias, residual }: Partial<ConvolutionGradients>,
): Float64Array {
  const dsum = y ? dy.map((value, i) => throughActivation(params.activation, value, y[i])) : dy;
  residual?.set(dsum);
  if (bias) for (let i = 0; i < dsum.length; i++) bias[channelOf(params.y, i)] += dsum[i];
  return dsum;
}
