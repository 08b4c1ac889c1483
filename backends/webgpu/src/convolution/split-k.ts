/** Split-K. A small image gives too few tiles to fill a GPU, so workgroups share K, and a second pass adds up their sums. */
import { ELEMENT_WORK, MIN_SPLIT_STEPS, QUAD_WORK, TARGET_WORKGROUPS } from '../tuning.js';
import { forEach, MAX_BINDINGS, type Shader, wgsl } from '../wgsl/shader.js';
import { bind, type Slot, scalarOf, scratch } from '../wgsl/tensors.js';
import { type GemmProblem, implicitGemm } from './implicit-gemm.js';
import { TAP_AT } from './windows.js';

export function splitK(problem: GemmProblem, weight: Slot): Shader[] {
  const { windows, columnQuads, planar, result } = problem;
  const whole = implicitGemm(problem);
  const maxSplits = Math.floor(windows.steps / MIN_SPLIT_STEPS);
  if (maxSplits < 2 || whole.source.bindings.length >= MAX_BINDINGS) return [whole];
  // With one split the second pass is idle, but it is there all the same, so that no image size needs a new shader.
  const splits = Math.max(1, Math.min(maxSplits, Math.floor(TARGET_WORKGROUPS / whole.workgroups)));
  const quads = splits > 1 ? windows.parts * windows.pixels * columnQuads : 0;
  const partials = scratch('partials', 4 * quads * splits);
  const uniforms = {
    splits,
    split_steps: 4 * Math.ceil(windows.steps / splits / 4),
    split_quads: quads,
    max_pixels: windows.pixels,
  };

  const source = wgsl`${problem.source}${TAP_AT}${bind(partials, 'Quad', true)}${{ uniforms }}`;
  const setup = `
    let split = job / u.parts % u.splits;
    let first_step = min(split * u.split_steps, steps);
    first = job / u.parts / u.splits * TILE_M;
    tap = tap_at(part, first_step);
    steps = min(steps - first_step, u.split_steps);`;
  const within = planar ? 'quad * u.max_pixels + first + row' : '(first + row) * u.column_quads + quad';
  const store = `
    if (u.splits > 1) {
      partials[split * u.split_quads + job % u.parts * u.max_pixels * u.column_quads + ${within}] = sum;
      continue;
    }`;
  const firstPass = implicitGemm({ ...problem, source }, { setup, store });

  const reduction = wgsl`${bind(partials, 'Quad')}${{ uniforms: { ...uniforms, column_quads: columnQuads } }}
    ${windows.source}${result}
    alias Quad = vec4<${scalarOf(weight)}>;

    fn each(i: u32) {
      let part = part_at(i / u.max_pixels / u.column_quads);
      let index = i ${!planar && '/ u.column_quads'} % u.max_pixels;
      let quad = i ${planar && '/ u.max_pixels'} % u.column_quads;
      if (index >= part.pixels) { return; }
      var sum = Quad();
      for (var split = 0u; split < u.splits; split++) { sum += partials[split * u.split_quads + i]; }
      store_c(part, pixel_at(part, index), quad, sum);
    }`;
  return [
    { ...firstPass, workgroups: whole.workgroups * splits, workPerGroup: whole.workPerGroup / splits },
    forEach(quads, ELEMENT_WORK * splits + QUAD_WORK, reduction),
  ];
}
