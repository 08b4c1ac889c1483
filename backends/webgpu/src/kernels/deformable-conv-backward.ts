import type { Kernel } from '@visionops/core/plugin';
import type { DeformableConv2dParams } from '@visionops/deformable-conv';
import { backward } from '../deformable/backward.js';
import { kernel } from '../runtime/kernel.js';

/** `deformableConv2dBackward` on WebGPU, for `device.register`. */
export const deformableConv2dBackwardKernel: Kernel = /* @__PURE__ */ kernel<DeformableConv2dParams>(
  'deformableConv2dBackward@1',
  backward,
);
