/** Gradients that many threads add to. Their order is the GPU's, so the last bits can differ between runs. */

import type { Step } from '../runtime/kernel.js';
import { fill } from './fill.js';
import { type Source, wgsl } from './shader.js';
import { bind, reader, type Slot, scalarOf, scratch } from './tensors.js';

/** Zeros for an output, unless the call adds to it. */
export function emptySum(output: Slot | undefined): Step[] {
  return output && !output.accumulate ? [{ clear: { name: output.name, element: 'u32' } }] : [];
}

/** Gives `fn scatter(i, amount)`, which replaces the `old` element with `result`. WebGPU has no float atomics. */
export function atomicUpdate(slot: Slot, result: string): Source {
  const type = scalarOf(slot);
  return wgsl`${bind(slot, 'atomic<u32>', true)}
    fn scatter(i: u32, amount: ${type}) {
      var seen = atomicLoad(&${slot.name}[i]);
      loop {
        let old = bitcast<${type}>(seen);
        let outcome = atomicCompareExchangeWeak(&${slot.name}[i], seen, bitcast<u32>(${result}));
        if (outcome.exchanged) { break; }
        seen = outcome.old_value;
      }
    }`;
}

/** Runs the steps that `body` makes from a source with `fn scatter(i, amount)`. */
export function scattering(output: Slot, body: (scatter: Source) => Step[]): Step[] {
  const sums = output.dtype === 'float32' ? output : scratch('sums', output.elements);
  const steps = body(atomicUpdate(sums, 'old + amount'));
  if (sums === output) return [...emptySum(output), ...steps];
  const round = fill(output, wgsl`${reader(sums)} fn value_at(i: u32) -> f32 { return sums_at(i); }`);
  return [{ clear: reader(sums).bindings[0] }, ...steps, round];
}
