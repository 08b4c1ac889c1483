/** Which shader a plain or transposed convolution gets. Only channels decide, never the image's size. */

import type { ConvolutionParams } from '@visionops/core/convolution';
import { MAX_DIRECT_OUTPUTS } from '../tuning.js';
import type { Shader } from '../wgsl/shader.js';
import type { Slot, Slots } from '../wgsl/tensors.js';
import { directConvolution } from './direct.js';
import { forwardResult, type Result } from './epilogue.js';
import { type GemmProblem, gemmProblem } from './implicit-gemm.js';
import { type Geometry, im2colLoader, type Operand, operand } from './windows.js';

/** A GEMM with or without split-K. It is an argument so that a bundle holds only the one that it uses. */
type RunGemm = (problem: GemmProblem, weight: Slot) => Shader[];

export function convolve(
  geometry: Geometry,
  input: Operand,
  weight: Slot,
  result: Result,
  runGemm: RunGemm,
): Shader[] {
  if (result.output.elements === 0) return [];
  const { x, y, groups } = geometry;
  const inputs = x.channels / groups;
  const outputs = y.channels / groups;
  const lanewise = groups > 1 && (inputs === 1 || outputs === 1);
  if (outputs <= MAX_DIRECT_OUTPUTS) return [directConvolution(geometry, lanewise, input, weight, result)];
  return runGemm(gemmProblem(geometry, im2colLoader(geometry, input), weight, result), weight);
}

export function forward(geometry: Geometry & ConvolutionParams, slots: Slots, runGemm: RunGemm): Shader[] {
  const { x, weight } = slots.inputs;
  return convolve(geometry, operand(x), weight, forwardResult(geometry, slots), runGemm);
}
