import type { Kernel } from '@visionops/core/plugin';
import type { TemporalShiftParams, TemporalShiftStepParams } from '@visionops/temporal-shift';
import { kernel } from '../runtime/kernel.js';
import { shift, shiftStep } from '../shift.js';

/** `temporalShift` on WebGPU, for `device.register`. */
export const temporalShiftKernel: Kernel = /* @__PURE__ */ kernel<TemporalShiftParams>(
  'temporalShift@1',
  (params, { inputs, outputs }) => shift(params, inputs.x, outputs.y),
);

/** `temporalShiftStep` on WebGPU, for `device.register`. */
export const temporalShiftStepKernel: Kernel = /* @__PURE__ */ kernel<TemporalShiftStepParams>(
  'temporalShiftStep@1',
  shiftStep,
);
