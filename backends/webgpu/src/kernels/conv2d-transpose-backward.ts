import type { Conv2dTransposeParams } from '@visionops/conv2d-transpose';
import type { Kernel } from '@visionops/core/plugin';
import { backward } from '../convolution/backward.js';
import { kernel } from '../runtime/kernel.js';

/** `conv2dTransposeBackward` on WebGPU, for `device.register`. */
export const conv2dTransposeBackwardKernel: Kernel = /* @__PURE__ */ kernel<Conv2dTransposeParams>(
  'conv2dTransposeBackward@1',
  (params, slots) => backward(params, slots, true),
);
