/** Which shader a plain or transposed convolution gets. Only channels decide, never the image's size. */
import type { ConvolutionParams } from '@visionops/core/convolution';
import type { Shader } from '../wgsl/shader.js';
import type { Slot, Slots } from '../wgsl/tensors.js';
import { convolveDense } from './dense.js';
import { forwardResult, type Result } from './epilogue.js';
import { convolveNarrow } from './narrow.js';
import { type Geometry, type Operand, operand, windowLoader } from './windows.js';

/** The outputs of a group that are too few for the matrix core. */
export const NARROW = 8;

export function convolve(geometry: Geometry, input: Operand, weight: Slot, result: Result): Shader[] {
  if (result.output.elements === 0) return [];
  const { x, y, groups } = geometry;
  const [inputs, outputs] = [x.channels / groups, y.channels / groups];
  const lanewise = groups > 1 && (inputs === 1 || outputs === 1) && outputs <= NARROW;
  if (outputs <= NARROW) return [convolveNarrow(geometry, lanewise, input, weight, result)];
  return [convolveDense(geometry, windowLoader(geometry, input), weight, result)];
}

export function forward(params: ConvolutionParams, slots: Slots, transposed: boolean): Shader[] {
  return convolve(
    { ...params, transposed },
    operand(slots.inputs.x),
    slots.inputs.weight,
    forwardResult(params, slots),
  );
}
