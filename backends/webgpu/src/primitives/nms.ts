/**
 * `nms@1`. A workgroup takes one list's boxes in order of score, a block at a time. Each thread tests its box against
 * those that are kept and against the block's earlier ones, and one thread then settles the block from those masks.
 */
import type { NmsParams } from '@visionops/core/primitives';
import { constant } from '../expression/term.js';
import { QUAD_WORK } from '../tuning.js';
import { floatBits } from '../wgsl/floats.js';
import { quadOf, THREADS, wgsl } from '../wgsl/shader.js';
import { elementReader, elementWriter } from './access.js';
import { map } from './map.js';
import type { Passes } from './passes.js';
import { ranking } from './topk.js';
import { countOf, locator, type Named, nestOf, type View } from './views.js';

/** Each operation is rounded as a CPU's, since a last bit can decide which box stays. */
const OVERLAP = `
  fn product(sides: vec2f) -> f32 { return rounded(vec2(sides.x * sides.y)).x; }
  fn shared_side(a: vec2f, b: vec2f) -> f32 { return f32_max(0, f32_min(a.y, b.y) - f32_max(a.x, b.x)); }

  fn overlap(a: vec4f, b: vec4f) -> f32 {
    let intersection = product(rounded(vec2(shared_side(a.xz, b.xz), shared_side(a.yw, b.yw))));
    let areas = rounded(vec2(product(rounded(a.zw - a.xy)) + product(rounded(b.zw - b.xy)))).x;
    return f32_div(intersection, areas - intersection);
  }`;

export function nms(passes: Passes, params: NmsParams, inputs: Named<View>, outputs: Named<View>): void {
  const { boxes, scores, classes } = inputs;
  const { indices, count } = outputs;
  const axis = count.shape.length;
  const [length, most] = [scores.shape[axis], indices.shape[axis]];
  map(passes, constant(-1), 'i64', indices);
  if (length === 0 || most === 0) {
    map(passes, constant(0), 'i64', count);
    return;
  }
  const sorted = ranking(passes, scores, { axis, largest: true }, length);
  const views = { boxes, scores, labels: classes ?? scores, sorted, indices, count };
  const uniforms = {
    length,
    most,
    thresholds: [params.iouThreshold, params.scoreThreshold].map(floatBits),
    box_strides: boxes.strides.slice(axis),
    strides: [scores, views.labels, sorted, indices].map(({ strides }) => strides[axis]),
  };
  const corner = (i: number): string =>
    `${boxes.name}_at(list.boxes + dot(vec2(index, ${i}), u.box_strides))`;
  const source = wgsl`${{ uniforms }}${locator('list_at', nestOf(count.shape, views, count))}${OVERLAP}
    ${elementReader(boxes)}${elementReader(scores)}${classes && elementReader(classes)}${elementReader(sorted)}
    ${elementWriter(indices)}${elementWriter(count)}
    const BLOCK = ${THREADS}u;
    struct Candidate { corners: vec4f, label: vec2u, index: u32, alive: u32, hidden_by: vec2u }
    var<workgroup> block: array<Candidate, BLOCK>;
    var<workgroup> kept_so_far: u32;
    var<workgroup> has_ended: u32;

    fn candidate(list: list_at_places, index: u32) -> Candidate {
      let label = ${classes ? `${classes.name}_at(list.labels + index * u.strides.y)` : 'vec2u()'};
      return Candidate(${quadOf(corner)}, label, index, 0, vec2u());
    }

    fn hides(a: Candidate, b: Candidate) -> bool {
      return all(a.label == b.label) && f32_lt(from_bits(u.thresholds.x), overlap(a.corners, b.corners)) == 1;
    }

    fn bit(i: u32) -> vec2u { return select(vec2u(), vec2(1u << (i % 32)), vec2(i / 32) == vec2(0, 1)); }

    fn settle(list: list_at_places) {
      var chosen = vec2u();
      for (var i = 0u; i < BLOCK && kept_so_far < u.most; i++) {
        if (block[i].alive == 0 || i64_truth(block[i].hidden_by & chosen)) { continue; }
        chosen |= bit(i);
        ${indices.name}_set(list.indices + kept_so_far * u.strides.w, vec2(block[i].index, 0));
        kept_so_far++;
      }
      has_ended |= u32(kept_so_far == u.most);
    }

    fn run(workgroup: u32, thread: u32) {
      let list = list_at(workgroup);
      let threshold = from_bits(u.thresholds.y);
      for (var first = 0u; first < u.length; first += BLOCK) {
        let index = u32(${sorted.name}_at(list.sorted + min(first + thread, u.length - 1) * u.strides.z));
        let score = ${scores.name}_at(list.scores + index * u.strides.x);
        var own = candidate(list, index);
        var alive = first + thread < u.length && (not_a_number(threshold) || f32_lt(threshold, score) == 1);
        for (var i = 0u; alive && i < kept_so_far; i++) {
          alive = !hides(candidate(list, ${indices.name}[list.indices + i * u.strides.w].x), own);
        }
        own.alive = u32(alive);
        block[thread] = own;
        workgroupBarrier();
        for (var i = 0u; alive && i < thread; i++) {
          let earlier = Candidate(block[i].corners, block[i].label, 0, 0, vec2u());
          if (block[i].alive == 1 && hides(earlier, own)) { own.hidden_by |= bit(i); }
        }
        block[thread].hidden_by = own.hidden_by;
        // The scores fall, so once one is too low, all that follow are.
        if (thread == BLOCK - 1) { has_ended = u32(f32_le(score, threshold)); }
        workgroupBarrier();
        if (thread == 0) { settle(list); }
        storageBarrier();
        if (workgroupUniformLoad(&has_ended) == 1) { break; }
      }
      if (thread == 0) { ${count.name}_set(list.count, vec2(kept_so_far, 0)); }
    }`;
  const workPerGroup = QUAD_WORK * length * (Math.min(length, most) + THREADS);
  passes.add({ source, workgroups: countOf(count.shape), workPerGroup });
}
