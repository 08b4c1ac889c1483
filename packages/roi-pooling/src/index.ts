export {
  type RoisDType,
  roiAlign,
  roiAlignBackward,
  roiAlignBackwardOp,
  roiAlignOp,
  roiPool,
  roiPoolBackward,
  roiPoolBackwardOp,
  roiPoolOp,
  roiPoolWithArgmax,
  roiPoolWithArgmaxOp,
} from './functions.js';
export type {
  RoiAlignBackwardOptions,
  RoiAlignOptions,
  RoiPoolBackwardOptions,
  RoiPoolOptions,
} from './options.js';
export type { RoiAlignParams, RoiPoolParams } from './shape.js';
