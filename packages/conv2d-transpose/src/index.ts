export type {
  Activation,
  ConvolutionParams as Conv2dTransposeParams,
  Padding,
  Pads,
  WeightLayout,
} from '@visionops/core/convolution';
export {
  conv2dTranspose,
  conv2dTransposeBackward,
  conv2dTransposeBackwardOp,
  conv2dTransposeOp,
} from './functions.js';
export type { Conv2dTransposeOptions } from './options.js';
