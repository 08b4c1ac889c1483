import type { Kernel } from '@visionops/core/plugin';
import type { RoiAlignParams, RoiPoolParams } from '@visionops/roi-pooling';
import { alignBackward, poolBackward } from '../roi/backward.js';
import { kernel } from '../runtime/kernel.js';

/** `roiPoolBackward` on WebGPU, for `device.register`. */
export const roiPoolBackwardKernel: Kernel = /* @__PURE__ */ kernel<RoiPoolParams>(
  'roiPoolBackward@1',
  poolBackward,
);

/** `roiAlignBackward` on WebGPU, for `device.register`. */
export const roiAlignBackwardKernel: Kernel = /* @__PURE__ */ kernel<RoiAlignParams>(
  'roiAlignBackward@1',
  alignBackward,
);
