export type { Activation, Padding, Pads, WeightLayout } from '@visionops/core/convolution';
export {
  deformableConv2d,
  deformableConv2dBackward,
  deformableConv2dBackwardOp,
  deformableConv2dOp,
} from './functions.js';
export type { DeformableConv2dOptions } from './options.js';
export type { DeformableConv2dParams } from './shape.js';
