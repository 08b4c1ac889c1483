export {
  temporalShift,
  temporalShiftBackward,
  temporalShiftBackwardOp,
  temporalShiftOp,
  temporalShiftStep,
  temporalShiftStepOp,
} from './functions.js';
export type { TemporalShiftOptions, TemporalShiftStepOptions } from './options.js';
export type { TemporalShiftParams, TemporalShiftStepParams } from './shape.js';
