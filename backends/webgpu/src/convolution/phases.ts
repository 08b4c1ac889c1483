/** What only a transposed convolution needs: the taps that reach each stride phase of its result. */
import type { Transposition } from './windows.js';

function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}

export const TRANSPOSED: Transposition = {
  tapStep: ({ stride, dilation }) => stride / gcd(stride, dilation),
  gap: ({ stride, dilation }) => -dilation / gcd(stride, dilation),
  findTaps: `
    let position = part.phase + u.before;
    for (var axis = 0; axis < 2; axis++) {
      let candidates = min(u.kernel[axis], u.tap_step[axis]);
      var tap = 0u;
      while (tap < candidates && tap * u.dilation[axis] % u.spread[axis] != position[axis] % u.spread[axis]) { tap++; }
      part.first_tap[axis] = tap;
      part.taps[axis] = select(0, (u.kernel[axis] - tap - 1) / u.tap_step[axis] + 1, tap < candidates);
    }
    part.origin = position / u.spread - part.first_tap * u.dilation / u.spread;`,
};
