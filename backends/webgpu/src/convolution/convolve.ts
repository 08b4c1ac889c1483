/** Which shader a plain or transposed convolution gets. Only channels decide, never the image's size. */
import type { ConvolutionParams } from '@visionops/core/convolution';
import type { Shader } from '../wgsl/shader.js';
import type { Slot, Slots } from '../wgsl/tensors.js';
import { type DenseProblem, denseProblem } from './dense.js';
import { forwardResult, type Result } from './epilogue.js';
import { convolveNarrow } from './narrow.js';
import { type Geometry, type Operand, operand, windowLoader } from './windows.js';

/** The outputs of a group that are too few for the matrix core. */
export const NARROW = 8;

/** How a problem goes on the matrix core. It is an argument so that a bundle holds one way alone. */
type Multiply = (problem: DenseProblem, weight: Slot) => Shader[];

export function convolve(
  geometry: Geometry,
  input: Operand,
  weight: Slot,
  result: Result,
  multiply: Multiply,
): Shader[] {
  if (result.output.elements === 0) return [];
  const { x, y, groups } = geometry;
  const [inputs, outputs] = [x.channels / groups, y.channels / groups];
  const lanewise = groups > 1 && (inputs === 1 || outputs === 1);
  if (outputs <= NARROW) return [convolveNarrow(geometry, lanewise, input, weight, result)];
  return multiply(denseProblem(geometry, windowLoader(geometry, input), weight, result), weight);
}

export function forward(geometry: Geometry & ConvolutionParams, slots: Slots, multiply: Multiply): Shader[] {
  const { x, weight } = slots.inputs;
  return convolve(geometry, operand(x), weight, forwardResult(geometry, slots), multiply);
}
