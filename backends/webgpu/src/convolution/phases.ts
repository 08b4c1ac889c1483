/** What only a transposed convolution needs: the taps that reach each stride phase of its result. */
import type { Window } from '@visionops/core/convolution';
import type { Shader } from '../wgsl/shader.js';
import type { Slots } from '../wgsl/tensors.js';
import { forward } from './convolve.js';
import type { ForwardParams } from './epilogue.js';
import type { Axis, Transposition } from './windows.js';

function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}

export const TRANSPOSED: Transposition = {
  axisOf(window: Window): Axis {
    const { stride, dilation } = window;
    const common = gcd(stride, dilation);
    return { ...window, stride: 1, tapStep: stride / common, gap: -dilation / common, inputDilation: stride };
  },
  findPart: `
    part.group = index / u.phases.y / u.phases.x;
    part.phase = vec2(index / u.phases.y, index) % u.phases;
    part.size = (u.output_size - part.phase - 1) / u.input_dilation + 1;
    let position = part.phase + u.padding;
    for (var axis = 0; axis < 2; axis++) {
      let candidates = min(u.kernel[axis], u.tap_step[axis]);
      var tap = 0u;
      let period = u.input_dilation[axis];
      while (tap < candidates && tap * u.dilation[axis] % period != position[axis] % period) { tap++; }
      part.first_tap[axis] = tap;
      part.taps[axis] = select(0, (u.kernel[axis] - tap - 1) / u.tap_step[axis] + 1, tap < candidates);
    }
    part.origin = position / u.input_dilation - part.first_tap * u.dilation / u.input_dilation;`,
};

export function transposedForward(params: ForwardParams, slots: Slots): Shader[] {
  return forward({ ...params, transposed: TRANSPOSED }, slots);
}
