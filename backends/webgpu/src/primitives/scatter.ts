/** `scatter@1`: a copy of x, and then a thread for each update. */
import type { ScatterCombine, ScatterParams } from '@visionops/core/primitives';
import { operation } from '../expression/evaluator.js';
import { scalarFor } from '../expression/scalars.js';
import { SCATTER_WORK } from '../tuning.js';
import { atomicUpdate } from '../wgsl/scatter.js';
import { forEach, type Source, wgsl } from '../wgsl/shader.js';
import { bind } from '../wgsl/tensors.js';
import { elementReader, elementWriter, indexReader } from './access.js';
import { copyView } from './copy.js';
import type { Passes } from './passes.js';
import { coordinate, countOf, locator, type Named, nestOf, pinned, type View } from './views.js';

const INTEGER_ATOMICS: Partial<Record<ScatterCombine, string>> = {
  add: 'atomicAdd',
  min: 'atomicMin',
  max: 'atomicMax',
};

/** Gives `fn combine(i, amount)`. Compare-and-swap is the last resort: of the threads that meet, all but one start again. */
function combiner(y: View, combine: Exclude<ScatterCombine, 'replace'>): Source {
  const scalar = scalarFor(y.dtype);
  const head = `fn combine(i: u32, amount: ${scalar})`;
  const atomic = scalar === 'i32' && INTEGER_ATOMICS[combine];
  if (atomic) return wgsl`${bind(y, 'atomic<i32>', true)}${head} { ${atomic}(&${y.name}[i], amount); }`;
  const result = operation(scalar, combine, ['old', 'amount']);
  // Few updates change an extremum.
  const skip = `let seen = atomicLoad(&${y.name}[i]);
    let old = bitcast<f32>(seen);
    if (bitcast<u32>(${result}) == seen) { return; }`;
  const isExtremum = combine === 'min' || combine === 'max';
  return wgsl`${atomicUpdate(y, result)}${head} { ${isExtremum && skip} scatter(i, amount); }`;
}

export function scatter(
  passes: Passes,
  params: ScatterParams,
  inputs: Named<View>,
  { y }: Named<View>,
): void {
  const { axis, combine } = params;
  const { x, index, updates } = inputs;
  const scalar = scalarFor(y.dtype);
  const winners = passes.temporary(y.shape, 'int32');
  const turn = coordinate(y.shape.length, axis);
  const views = { index, updates, turn, y: pinned(y, axis), winner: pinned(winners, axis) };
  const length = updates.shape[axis];

  /** `body` has `at`, `update`, `place` and `winner`. With `inTurn`, a thread takes a whole line of updates. */
  const forEachUpdate = (source: Source, body: string, inTurn = false): void => {
    const shape = inTurn ? updates.shape.with(axis, 1) : updates.shape;
    const turns = inTurn ? length : 1;
    const uniforms = { turns, strides: [index, updates, y, winners].map(({ strides }) => strides[axis]) };
    const each = wgsl`${{ uniforms }}${locator('update_at', nestOf(shape, views, updates))}
      ${indexReader(index, y.shape[axis])}${elementReader(updates)}${source}
      fn each(i: u32) {
        let at = update_at(i);
        for (var k = 0u; k < u.turns; k++) {
          let position = ${index.name}_position(at.index + k * u.strides.x);
          if (position >= u.axis_size) { continue; }
          let update = ${updates.name}_at(at.updates + k * u.strides.y);
          let place = at.y + position * u.strides.z;
          let winner = at.winner + position * u.strides.w;
          ${body}
        }
      }`;
    passes.add(forEach(countOf(shape), SCATTER_WORK * turns, each));
  };

  copyView(passes, x, y);
  if (countOf(updates.shape) === 0) return;
  if (combine === 'replace') {
    // Of equal indices the last wins, so each update first bids with its turn.
    const { name } = winners;
    passes.steps.push({ clear: { name, element: 'u32', bytes: winners.bytes } });
    forEachUpdate(wgsl`${bind(winners, 'atomic<u32>', true)}`, `atomicMax(&${name}[winner], at.turn);`);
    const store = `if (${name}[winner] == at.turn) { ${y.name}_set(place, update); }`;
    forEachUpdate(wgsl`${bind(winners, 'u32')}${elementWriter(y)}`, store);
  } else if (scalar === 'i64') {
    // No atomic is that wide.
    const element = `${y.name}[place]`;
    forEachUpdate(elementWriter(y), `${element} = ${operation(scalar, combine, [element, 'update'])};`, true);
  } else forEachUpdate(combiner(y, combine), 'combine(place, update);');
}
