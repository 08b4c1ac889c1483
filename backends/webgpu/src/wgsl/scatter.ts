/** Gradients that many threads add to. Their order is the GPU's, so the last bits can differ between runs. */

import type { Step } from '../runtime/kernel.js';
import { ELEMENT_WORK } from '../tuning.js';
import { forEach, type Source, wgsl } from './shader.js';
import { bind, reader, type Slot, scratch, writer } from './tensors.js';

/** Zeros for an output, unless the call adds to it. */
export function emptySum(output: Slot | undefined): Step[] {
  return output && !output.accumulate ? [{ clear: { name: output.name, element: 'u32' } }] : [];
}

/** Runs the steps that `body` makes from a source with `fn scatter(i, amount)`. */
export function scattering(output: Slot, body: (scatter: Source) => Step[]): Step[] {
  const sums = output.dtype === 'float32' ? output : scratch('sums', output.elements);
  // WebGPU has no float atomics.
  const steps = body(wgsl`${bind(sums, 'atomic<u32>', true)}
    fn scatter(i: u32, amount: f32) {
      var seen = atomicLoad(&${sums.name}[i]);
      loop {
        let sum = bitcast<u32>(bitcast<f32>(seen) + amount);
        let outcome = atomicCompareExchangeWeak(&${sums.name}[i], seen, sum);
        if (outcome.exchanged) { break; }
        seen = outcome.old_value;
      }
    }`);
  if (sums === output) return [...emptySum(output), ...steps];
  const round = wgsl`${reader(sums)}${writer(output)}
    fn each(i: u32) { ${output.name}_set(i, sums_at(i)); }`;
  return [{ clear: reader(sums).bindings[0] }, ...steps, forEach(output.elements, ELEMENT_WORK, round)];
}
