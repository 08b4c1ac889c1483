export type {
  Activation,
  ConvolutionParams as Conv2dParams,
  Padding,
  Pads,
  WeightLayout,
} from '@visionops/core/convolution';
export { conv2d, conv2dBackward, conv2dBackwardOp, conv2dOp } from './functions.js';
export type { Conv2dOptions, Conv2dResult } from './options.js';
export { resolvePadding } from './shape.js';
