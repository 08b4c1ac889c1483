import type { Conv2dTransposeParams } from '@visionops/conv2d-transpose';
import type { Kernel } from '@visionops/core/plugin';
import { transposedForward } from '../convolution/phases.js';
import { kernel } from '../runtime/kernel.js';

/** `conv2dTranspose` on WebGPU, for `device.register`. */
export const conv2dTransposeKernel: Kernel = /* @__PURE__ */ kernel<Conv2dTransposeParams>(
  'conv2dTranspose@1',
  transposedForward,
);
