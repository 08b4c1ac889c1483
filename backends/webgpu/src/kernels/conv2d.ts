import type { Conv2dParams } from '@visionops/conv2d';
import type { Kernel } from '@visionops/core/plugin';
import { forward } from '../convolution/convolve.js';
import { kernel } from '../runtime/kernel.js';

/** `conv2d` on WebGPU, for `device.register`. */
export const conv2dKernel: Kernel = /* @__PURE__ */ kernel<Conv2dParams>('conv2d@1', forward);
