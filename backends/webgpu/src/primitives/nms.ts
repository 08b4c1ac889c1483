/**
 * `nms@1`. The boxes go in order of score, a slab at a time. Many workgroups first test each box of the slab against
 * those that are kept and against the slab's earlier ones. One workgroup for each list then sweeps over the bit masks.
 */
import type { NmsParams } from '@visionops/core/primitives';
import { constant } from '../expression/term.js';
import { MAX_SCRATCH_BYTES, MAX_SLAB_BOXES, QUAD_WORK } from '../tuning.js';
import { floatBits } from '../wgsl/floats.js';
import { forEach, quadOf, type Source, THREADS, wgsl } from '../wgsl/shader.js';
import { bind } from '../wgsl/tensors.js';
import { elementReader, elementWriter } from './access.js';
import { map } from './map.js';
import type { Passes } from './passes.js';
import { ranking } from './topk.js';
import { countOf, locator, type Named, nestOf, type View } from './views.js';

/** A block of boxes has one for each thread of a workgroup, and for each bit of a vec2u. */
const BLOCK = THREADS;
/** A mark is a vec4u, for a box and a block. xy has those of the block that hide the box, and z drops it outright. */
const MARK_BYTES = 16;

/** Each operation is rounded as a CPU's, since a last bit can decide which box stays. */
const OVERLAP = `
  fn area(box: vec4f) -> f32 { return f32_mul(f32_sub(box.z, box.x), f32_sub(box.w, box.y)); }
  fn shared_side(a: vec2f, b: vec2f) -> f32 { return f32_max(0, f32_sub(f32_min(a.y, b.y), f32_max(a.x, b.x))); }

  fn overlap(a: vec4f, b: vec4f) -> f32 {
    let intersection = f32_mul(shared_side(a.xz, b.xz), shared_side(a.yw, b.yw));
    return f32_div(intersection, f32_sub(f32_add(area(a), area(b)), intersection));
  }`;

/** Gives `fn each`, which makes one mark. The blocks also share out the boxes that earlier slabs have kept. */
function marking({ boxes, classes, indices, count, marks }: Named<View>): Source {
  const corner = (i: number): string =>
    `${boxes.name}_at(list.boxes + dot(vec2(index, ${i}), u.box_strides))`;
  const label = classes ? `${classes.name}_at(list.labels + index * u.strides.y)` : 'vec2u()';
  return wgsl`${{ uniforms: { box_strides: boxes.strides.slice(-2) } }}${OVERLAP}${bind(marks, 'vec4u', true)}
    ${elementReader(boxes)}${classes && elementReader(classes)}${elementReader(indices)}${elementReader(count)}
    struct Box { corners: vec4f, label: vec2u }

    fn box_at(list: list_at_places, index: u32) -> Box { return Box(${quadOf(corner)}, ${label}); }

    fn hides(a: Box, b: Box) -> bool {
      return all(a.label == b.label) && f32_lt(from_bits(u.thresholds.x), overlap(a.corners, b.corners)) == 1;
    }

    fn each(i: u32) {
      let list = list_at(i / u.slab / u.blocks);
      let block = i / u.slab % u.blocks;
      let rank = i % u.slab;
      let kept = ${count.name}_at(list.count).x;
      if (kept == u.most || rank >= u.size) { return; }
      let own = box_at(list, ranked(list, rank));
      let threshold = from_bits(u.thresholds.y);
      var is_dropped = !not_a_number(threshold) && f32_lt(threshold, score_at(list, rank)) == 0;
      for (var k = block; !is_dropped && k < kept; k += u.blocks) {
        is_dropped = hides(box_at(list, ${indices.name}_at(list.indices + k * u.strides.w).x), own);
      }
      var hidden_by = vec2u();
      for (var k = block * BLOCK; !is_dropped && k < min((block + 1) * BLOCK, rank); k++) {
        if (hides(box_at(list, ranked(list, k)), own)) { hidden_by |= bit(k % BLOCK); }
      }
      ${marks.name}[i] = vec4(hidden_by, u32(is_dropped), 0);
    }`;
}

/** Gives `fn run`. Its threads check a block's boxes against the earlier blocks, and the first then settles the block. */
function sweeping({ indices, count, marks }: Named<View>): Source {
  return wgsl`${bind(marks, 'vec4u')}${elementWriter(indices)}${elementWriter(count)}
    struct Candidate { hidden_by: vec2u, index: u32, is_dropped: u32 }
    var<workgroup> candidates: array<Candidate, BLOCK>;
    var<workgroup> chosen: array<vec2u, ${MAX_SLAB_BOXES / BLOCK}>;
    var<workgroup> has_ended: u32;

    fn settle(list: list_at_places, block: u32) {
      var kept = ${count.name}[list.count].x;
      var own = vec2u();
      for (var i = 0u; i < BLOCK && kept < u.most; i++) {
        let candidate = candidates[i];
        if (candidate.is_dropped == 1 || i64_truth(candidate.hidden_by & own)) { continue; }
        own |= bit(i);
        ${indices.name}_set(list.indices + kept * u.strides.w, vec2(candidate.index, 0));
        kept++;
      }
      chosen[block] = own;
      ${count.name}_set(list.count, vec2(kept, 0));
      // The scores fall, so once one is too low, all that follow are.
      has_ended = u32(kept == u.most || f32_le(score_at(list, block * BLOCK), from_bits(u.thresholds.y)) == 1);
    }

    fn run(workgroup: u32, thread: u32) {
      let list = list_at(workgroup);
      for (var block = 0u; block * BLOCK < u.size; block++) {
        let rank = min(block * BLOCK + thread, u.size - 1);
        var own = Candidate(vec2u(), ranked(list, rank), u32(block * BLOCK + thread >= u.size));
        for (var other = 0u; other < u.blocks; other++) {
          let mark = ${marks.name}[(workgroup * u.blocks + other) * u.slab + rank];
          own.is_dropped |= mark.z | u32(i64_truth(mark.xy & chosen[other]));
          if (other == block) { own.hidden_by = mark.xy; }
        }
        candidates[thread] = own;
        workgroupBarrier();
        if (thread == 0) { settle(list, block); }
        if (workgroupUniformLoad(&has_ended) == 1) { break; }
      }
    }`;
}

/** The boxes of a slab. Its marks grow as their square. */
function slabFor(lists: number, length: number): number {
  const blocks = Math.floor(Math.sqrt(MAX_SCRATCH_BYTES / lists / BLOCK / MARK_BYTES));
  return Math.min(length, MAX_SLAB_BOXES, Math.max(blocks, 1) * BLOCK);
}

export function nms(passes: Passes, params: NmsParams, inputs: Named<View>, outputs: Named<View>): void {
  const { boxes, scores, classes } = inputs;
  const { indices, count } = outputs;
  const axis = count.shape.length;
  const [lists, length, most] = [countOf(count.shape), scores.shape[axis], indices.shape[axis]];
  map(passes, constant(-1), 'i64', indices);
  map(passes, constant(0), 'i64', count);
  if (length === 0 || most === 0) return;

  const sorted = ranking(passes, scores, { axis, largest: true }, length);
  const slab = slabFor(lists, length);
  const blocks = Math.ceil(slab / BLOCK);
  const marks = passes.temporary([lists, blocks, slab, MARK_BYTES / 4], 'int32');
  const views = { boxes, scores, labels: classes ?? scores, sorted, indices, count };
  const uniforms = {
    most,
    slab,
    blocks,
    thresholds: [params.iouThreshold, params.scoreThreshold].map(floatBits),
    strides: [scores, views.labels, sorted, indices].map(({ strides }) => strides[axis]),
  };
  // A rank counts from the start of the slab.
  const lookups = wgsl`${{ uniforms }}${locator('list_at', nestOf(count.shape, views, count))}
    ${elementReader(scores)}${elementReader(sorted)}
    const BLOCK = ${BLOCK}u;
    fn bit(i: u32) -> vec2u { return select(vec2u(), vec2(1u << (i % 32)), vec2(i / 32) == vec2(0, 1)); }

    fn ranked(list: list_at_places, rank: u32) -> u32 {
      return u32(${sorted.name}_at(list.sorted + (u.first + rank) * u.strides.z));
    }

    fn score_at(list: list_at_places, rank: u32) -> f32 {
      return ${scores.name}_at(list.scores + ranked(list, rank) * u.strides.x);
    }`;
  const tensors = { ...inputs, ...outputs, marks };
  const [mark, sweep] = [marking(tensors), sweeping(tensors)];
  for (let first = 0; first < length; first += slab) {
    const inSlab = wgsl`${lookups}${{ uniforms: { first, size: Math.min(slab, length - first) } }}`;
    const tests = BLOCK + Math.min(first, most) / blocks;
    passes.add(forEach(lists * blocks * slab, 2 * QUAD_WORK * tests, wgsl`${inSlab}${mark}`));
    passes.add({
      source: wgsl`${inSlab}${sweep}`,
      workgroups: lists,
      workPerGroup: QUAD_WORK * slab * (blocks + BLOCK),
    });
  }
}
