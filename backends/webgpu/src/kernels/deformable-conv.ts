import type { Kernel } from '@visionops/core/plugin';
import type { DeformableConv2dParams } from '@visionops/deformable-conv';
import { forwardResult } from '../convolution/epilogue.js';
import { gemmProblem, implicitGemm } from '../convolution/implicit-gemm.js';
import { deformableIm2colLoader } from '../deformable/im2col.js';
import { kernel } from '../runtime/kernel.js';

/** `deformableConv2d` on WebGPU, for `device.register`. */
export const deformableConv2dKernel: Kernel = /* @__PURE__ */ kernel<DeformableConv2dParams>(
  'deformableConv2d@1',
  (params, slots) => [
    implicitGemm(
      gemmProblem(
        params,
        deformableIm2colLoader(params, slots),
        slots.inputs.weight,
        forwardResult(params, slots),
      ),
    ),
  ],
);
