import type { Kernel } from '@visionops/core/plugin';
import type { TemporalShiftParams } from '@visionops/temporal-shift';
import { kernel } from '../runtime/kernel.js';
import { shift } from '../shift.js';

/** `temporalShiftBackward` on WebGPU, for `device.register`. */
export const temporalShiftBackwardKernel: Kernel = /* @__PURE__ */ kernel<TemporalShiftParams>(
  'temporalShiftBackward@1',
  (params, { inputs, outputs }) => shift(params, inputs.dy, outputs.x),
);
