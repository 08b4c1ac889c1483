/** Which shader a plain or transposed convolution gets. The image's size has no say, unless it is one pixel. */

import { MAX_DIRECT_OUTPUTS } from '../tuning.js';
import type { Shader } from '../wgsl/shader.js';
import type { Slot, Slots } from '../wgsl/tensors.js';
import { directConvolution } from './direct.js';
import { type ForwardParams, forwardResult, type Result } from './epilogue.js';
import { gemmProblem } from './implicit-gemm.js';
import { splitK } from './split-k.js';
import { type Geometry, im2colLoader, type Operand, operand } from './windows.js';

export function convolve(geometry: Geometry, input: Operand, weight: Slot, result: Result): Shader[] {
  if (result.output.elements === 0) return [];
  const { x, y, groups } = geometry;
  const inputs = x.channels / groups;
  const outputs = y.channels / groups;
  const lanewise = groups > 1 && (inputs === 1 || outputs === 1);
  // As in a squeeze-and-excitation gate, whose few rows would leave a tile empty.
  const isVector =
    x.height * x.width * y.height * y.width * geometry.rows.kernel === 1 && y.batch <= MAX_DIRECT_OUTPUTS;
  if (outputs <= MAX_DIRECT_OUTPUTS || isVector)
    return [directConvolution(geometry, lanewise, input, weight, result)];
  return splitK(gemmProblem(geometry, im2colLoader(geometry, input), weight, result), weight);
}

export function forward(geometry: Geometry & ForwardParams, slots: Slots): Shader[] {
  const { x, weight } = slots.inputs;
  return convolve(geometry, operand(x), weight, forwardResult(geometry, slots));
}
