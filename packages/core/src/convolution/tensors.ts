import type { Tensor } from '../contract/device.js';
import type { Each, GradientRule, InputRole } from '../operator/definition.js';
import type { FloatDType } from '../values/dtype.js';
import type { ConvolutionSettings } from './options.js';

/** The tensors that every convolution takes. */
export interface ConvolutionInputs<T = Float64Array> {
  x: T;
  weight: T;
  bias?: T;
  residual?: T;
}

/** The tensors that every convolution's backward takes. */
export interface ConvolutionBackwardInputs extends ConvolutionInputs {
  dy: Float64Array;
  y?: Float64Array;
}

/** The gradients that every convolution offers. */
export type ConvolutionGradients = Required<ConvolutionInputs>;

/** How a call passes each of `ConvolutionInputs`. */
export const CONVOLUTION_INPUTS: Each<Required<ConvolutionInputs>, InputRole> = {
  x: 'required',
  weight: 'required',
  bias: 'option',
  residual: 'option',
};

/** How a call passes each of `ConvolutionBackwardInputs`. */
export const CONVOLUTION_BACKWARD_INPUTS: Each<Required<ConvolutionBackwardInputs>, InputRole> = {
  dy: 'required',
  x: 'required',
  weight: 'required',
  y: 'optional',
  bias: 'unused',
  residual: 'unused',
};

/** The gradient of a convolution, whose `further` inputs are both saved and differentiated. */
export function convolutionGradient<Inputs>(
  backward: GradientRule<Inputs, ConvolutionSettings>['backward'],
  ...further: string[]
): GradientRule<Inputs, ConvolutionSettings> {
  const factors = ['x', 'weight', ...further];
  return {
    backward,
    of: [...factors, 'bias', 'residual'],
    saves: ({ activation }) => (activation.kind === 'none' ? factors : [...factors, 'y']),
  };
}

/** The first argument of a convolution's backward function. */
export interface ConvolutionSaved<D extends FloatDType> {
  /** The gradient of the result. */
  readonly dy: Tensor<D>;
  readonly x: Tensor<NoInfer<D>>;
  readonly weight: Tensor<NoInfer<D>>;
  /** The forward's result, needed only with an activation. */
  readonly y?: Tensor<NoInfer<D>> | undefined;
}
