import type { DeformableConv2dParams } from '@visionops/deformable-conv';
import { forwardResult } from '../convolution/epilogue.js';
import { gemmProblem } from '../convolution/implicit-gemm.js';
import { splitK } from '../convolution/split-k.js';
import type { Shader } from '../wgsl/shader.js';
import type { Slots } from '../wgsl/tensors.js';
import { deformableIm2colLoader } from './im2col.js';

export function deformableForward(params: DeformableConv2dParams, slots: Slots): Shader[] {
  const { weight } = slots.inputs;
  const loader = deformableIm2colLoader(params, slots);
  return splitK(gemmProblem(params, loader, weight, forwardResult(params, slots)), weight);
}
