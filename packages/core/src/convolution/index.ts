/**
 * Internal to visionops' own packages, and outside the compatibility promise. What the three convolutions
 * share: options, window arithmetic, the epilogue and the reference loops.
 */
export { ACTIVATIONS, leaky, SELU_ALPHA, SELU_SCALE } from '../expression/activations.js';
export { applyEpilogue, channelOf, reverseEpilogue } from './epilogue.js';
export { type Epilogue, type Slope, slopeOf, withEpilogue } from './fused.js';
export { callConvolutionBackward, withEpilogueGradient } from './fused-backward.js';
export {
  type Activation,
  type ActivationParams,
  type ConvolutionOptions,
  type ConvolutionSettings,
  convolutionOptions,
  type OptionDType,
  type Padding,
  type Pads,
  paddingOption,
  type WeightLayout,
} from './options.js';
export { adjoint, correlate, forEachProduct, gather, scatter } from './products.js';
export { type ConvolutionParams, resolveConvolution, resolveGradients } from './resolve.js';
export {
  CONVOLUTION_BACKWARD_INPUTS,
  CONVOLUTION_INPUTS,
  type ConvolutionBackwardInputs,
  type ConvolutionGradients,
  type ConvolutionInputs,
  type ConvolutionSaved,
  convolutionGradient,
} from './tensors.js';
export {
  AXIS_NAMES,
  type Axis,
  slide,
  spanOf,
  type Window,
  type WindowSettings,
  windowOver,
} from './window.js';
