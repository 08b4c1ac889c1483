import type { Kernel } from '@visionops/core/plugin';
import type { DeformableConv2dParams } from '@visionops/deformable-conv';
import { deformableForward } from '../deformable/forward.js';
import { kernel } from '../runtime/kernel.js';

/** `deformableConv2d` on WebGPU, for `device.register`. */
export const deformableConv2dKernel: Kernel = /* @__PURE__ */ kernel<DeformableConv2dParams>(
  'deformableConv2d@1',
  deformableForward,
);
