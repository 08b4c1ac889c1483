import type { Kernel } from '@visionops/core/plugin';
import type { DeformableConv2dParams } from '@visionops/deformable-conv';
import { denseProblem, multiplyWindows } from '../convolution/dense.js';
import { forwardResult } from '../convolution/epilogue.js';
import { sampleLoader } from '../deformable/samples.js';
import { kernel } from '../runtime/kernel.js';

/** `deformableConv2d` on WebGPU, for `device.register`. */
export const deformableConv2dKernel: Kernel = /* @__PURE__ */ kernel<DeformableConv2dParams>(
  'deformableConv2d@1',
  (params, slots) => [
    multiplyWindows(
      denseProblem(params, sampleLoader(params, slots), slots.inputs.weight, forwardResult(params, slots)),
    ),
  ],
);
