import type { Conv2dParams } from '@visionops/conv2d';
import type { Kernel } from '@visionops/core/plugin';
import { backward } from '../convolution/backward.js';
import { kernel } from '../runtime/kernel.js';

/** `conv2dBackward` on WebGPU, for `device.register`. */
export const conv2dBackwardKernel: Kernel = /* @__PURE__ */ kernel<Conv2dParams>(
  'conv2dBackward@1',
  (params, slots) => backward(params, slots, false),
);
