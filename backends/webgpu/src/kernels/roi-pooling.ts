import type { Kernel } from '@visionops/core/plugin';
import type { RoiAlignParams, RoiPoolParams } from '@visionops/roi-pooling';
import { align } from '../roi/align.js';
import { pool } from '../roi/pool.js';
import { kernel } from '../runtime/kernel.js';

/** `roiPool` on WebGPU, for `device.register`. */
export const roiPoolKernel: Kernel = /* @__PURE__ */ kernel<RoiPoolParams>('roiPool@1', pool);

/** `roiPoolWithArgmax` on WebGPU, for `device.register`. */
export const roiPoolWithArgmaxKernel: Kernel = /* @__PURE__ */ kernel<RoiPoolParams>(
  'roiPoolWithArgmax@1',
  pool,
);

/** `roiAlign` on WebGPU, for `device.register`. */
export const roiAlignKernel: Kernel = /* @__PURE__ */ kernel<RoiAlignParams>('roiAlign@1', align);
