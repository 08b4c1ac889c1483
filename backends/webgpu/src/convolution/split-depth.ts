/** A small image gives too few tiles to fill a GPU, so workgroups share each long sum, and a second pass adds it up. */
import { forEach, type Shader, wgsl } from '../wgsl/shader.js';
import { bind, type Slot, scalarOf, scratch } from '../wgsl/tensors.js';
import { type DenseProblem, multiplyWindows } from './dense.js';
import { TAP_AT } from './windows.js';

const WANTED_WORKGROUPS = 256;
/** Long enough that storing a share's sums and loading them again is a small part of its time. */
const SHORTEST_STEPS = 128;

export function splitDepth(problem: DenseProblem, weight: Slot): Shader[] {
  const { windows, columnQuads, planar, result } = problem;
  const whole = multiplyWindows(problem);
  const most = Math.floor(windows.steps / SHORTEST_STEPS);
  if (most < 2) return [whole];
  // With a count of 1 the second pass is idle, but it is there all the same, so that no image size needs a new shader.
  const count = Math.max(1, Math.min(most, Math.floor(WANTED_WORKGROUPS / whole.workgroups)));
  const quads = count > 1 ? windows.parts * windows.pixels * columnQuads : 0;
  const shares = scratch('shares', 4 * quads * count);
  const uniforms = {
    splits: count,
    split_steps: 4 * Math.ceil(windows.steps / count / 4),
    share_quads: quads,
    most_pixels: windows.pixels,
    column_quads: columnQuads,
  };
  const within = planar ? 'quad * u.most_pixels + first + row' : '(first + row) * u.column_quads + quad';
  const source = wgsl`${problem.source}${TAP_AT}${bind(shares, 'Quad', true)}${{ uniforms }}`;
  const setup = `
    let split = job / u.parts % u.splits;
    let first_step = min(split * u.split_steps, steps);
    first = job / u.parts / u.splits * ROWS;
    tap = tap_at(part, first_step);
    steps = min(steps - first_step, u.split_steps);`;
  const store = `if (u.splits > 1) {
    shares[split * u.share_quads + job % u.parts * u.most_pixels * u.column_quads + ${within}] = sum;
    continue;
  }`;
  const total = wgsl`${bind(shares, 'Quad')}${{ uniforms }}${windows.source}${result}
    alias Quad = vec4<${scalarOf(weight)}>;
    fn each(i: u32) {
      let part = part_at(i / u.most_pixels / u.column_quads);
      let index = i ${!planar && '/ u.column_quads'} % u.most_pixels;
      let quad = i ${planar && '/ u.most_pixels'} % u.column_quads;
      if (index >= part.pixels) { return; }
      var sum = Quad();
      for (var split = 0u; split < u.splits; split++) { sum += shares[split * u.share_quads + i]; }
      take(part, pixel_at(part, index), quad, sum);
    }`;
  const shared = multiplyWindows({ ...problem, source }, { setup, store });
  return [
    { ...shared, workgroups: whole.workgroups * count, workPerGroup: whole.workPerGroup / count },
    forEach(quads, 16 * count + 64, total),
  ];
}
