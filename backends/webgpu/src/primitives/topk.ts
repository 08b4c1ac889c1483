/**
 * `topk@1`, by a merge sort of positions that keeps only the best k of each run. A thread finds its own element's
 * rank by a binary search in each of the other runs, so a pass needs no barrier, and equal elements keep their order.
 */
import type { TopkParams } from '@visionops/core/primitives';
import { converted, scalarFor } from '../expression/scalars.js';
import { operand } from '../expression/term.js';
import { MERGED_RUNS, QUAD_WORK } from '../tuning.js';
import { forEach, type Source, wgsl } from '../wgsl/shader.js';
import { bind } from '../wgsl/tensors.js';
import { elementReader } from './access.js';
import { map } from './map.js';
import type { Passes } from './passes.js';
import { countOf, locator, type Named, nestOf, pinned, type View } from './views.js';

/** Gives `fn key_at(i)`: an int64 that is less for a better element. NaN is the largest. */
function keys(x: View, largest: boolean): Source {
  const scalar = scalarFor(x.dtype);
  const whole = scalar === 'f32' ? 'select(order(value), 0x7fffffff, not_a_number(value))' : 'value';
  return wgsl`${elementReader(x)}${{ uniforms: { flip: largest ? -1 : 0 } }}
    fn key_at(i: u32) -> vec2u {
      let value = ${x.name}_at(i);
      return ${converted(whole, scalar === 'i64' ? scalar : 'i32', 'i64')} ^ vec2(u.flip);
    }`;
}

/** The int32 positions of the best `k` along the axis, best first. */
export function ranking(passes: Passes, x: View, { axis, largest }: TopkParams, k: number): View {
  const length = x.shape[axis];
  // Each pass reads one half and writes the other. A run starts where its elements do.
  const { shape, strides, ...runs } = passes.temporary([2, ...x.shape], 'int32');
  const positions = { ...runs, shape: x.shape.with(axis, k), strides: strides.slice(1) };
  const lines = x.shape.with(axis, 1);
  const nest = nestOf(lines, { x: pinned(x, axis), runs: pinned(positions, axis) }, x);
  const { name } = positions;

  let half = 0;
  for (let run = 1; run === 1 || run < length; run *= MERGED_RUNS) {
    const kept = Math.min(run, k);
    const entries = Math.ceil(length / run) * kept;
    const halves = [half, strides[0] - half];
    const uniforms = {
      length,
      k,
      run,
      kept,
      entries,
      halves,
      strides: [x.strides[axis], positions.strides[axis]],
    };
    const merge = wgsl`${{ uniforms }}${keys(x, largest)}${bind(positions, 'u32', true)}${locator('line_at', nest)}
      fn position_at(line: line_at_places, i: u32) -> u32 {
        if (u.run == 1) { return i; }
        return ${name}[u.halves.x + line.runs + i * u.strides.y];
      }

      fn each(index: u32) {
        let line = line_at(index / u.entries);
        let own = index % u.entries / u.kept;
        var rank = index % u.entries % u.kept;
        if (own * u.run + rank >= u.length) { return; }
        let position = position_at(line, own * u.run + rank);
        let key = key_at(line.x + position * u.strides.x);
        let first = own - own % ${MERGED_RUNS};
        for (var other = first; other < min(first + ${MERGED_RUNS}, u.entries / u.kept) && rank < u.k; other++) {
          var low = 0u;
          var high = select(min(u.kept, u.length - other * u.run), 0, other == own);
          while (low < high) {
            let middle = (low + high) / 2;
            let rival = key_at(line.x + position_at(line, other * u.run + middle) * u.strides.x);
            let is_ahead = select(is_less(rival, key), !is_less(key, rival), other < own);
            if (is_ahead) { low = middle + 1; } else { high = middle; }
          }
          rank += low;
        }
        if (rank < u.k) { ${name}[u.halves.y + line.runs + (first * u.run + rank) * u.strides.y] = position; }
      }`;
    passes.add(forEach(countOf(lines) * entries, QUAD_WORK * MERGED_RUNS * Math.log2(2 * kept), merge));
    half = halves[1];
  }
  return { ...positions, offset: half };
}

export function topk(passes: Passes, params: TopkParams, { x }: Named<View>, { y }: Named<View>): void {
  map(passes, operand(ranking(passes, x, params, y.shape[params.axis])), 'i64', y);
}
