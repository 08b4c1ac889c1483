/** Runs steps as plain calls. */
import { OpError, type Tensor } from '@visionops/core';
import { cast } from '@visionops/elementwise';
import { quoted, refuseModel } from '../errors.js';
import type { Slot } from '../graph/link.js';
import { finishAtOnce, type Work } from '../turns.js';
import { handlesIn, isOnHost, isSequence } from '../values.js';
import { Frame, type Machine, type State } from './frame.js';
import { Holdings } from './holdings.js';

/** An uncompiled piece frees its dead tensors each time that it has made this many elements. */
const SWEEP_ELEMENTS = 2 ** 23;

export function copyOf(tensor: Tensor): Tensor {
  return cast(tensor, { dtype: tensor.dtype });
}

export function isFinished({ program }: Machine, { pending, values }: State): boolean {
  return pending.length === 0 && program.graph.outputs.every((slot) => values.has(slot));
}

export function* uncompiled(
  machine: Machine,
  state: State,
  holdings: Holdings,
  check?: () => void,
): Work<State> {
  const frame = new Frame(machine, state, holdings);
  for (const _ of frame.advance()) {
    if (frame.unswept > SWEEP_ELEMENTS) frame.sweep();
    yield;
    check?.();
  }
  return frame.state();
}

/** Each output in a tensor with storage of its own. Those in `unshared` have that already. */
export function outputsOf(
  machine: Machine,
  state: State,
  holdings: Holdings,
  unshared = new Set<Tensor>(),
): Record<string, Tensor> {
  const outputs = [...new Set(machine.program.graph.outputs)].map((slot) => {
    const value = state.values.get(slot) ?? [];
    if (isSequence(value)) return refuseModel(`the output ${quoted(slot.name)} is a sequence`);
    let tensor: Tensor;
    if (!isOnHost(value)) tensor = unshared.delete(value) ? value : copyOf(value);
    else
      tensor = value.twin ? copyOf(value.twin) : machine.device.tensor(value.data, value.shape, value.dtype);
    holdings.adopt([tensor]);
    return [slot.name, tensor] as const;
  });
  return Object.fromEntries(outputs);
}

/** Makes every call at once, for `vjp` to see. */
export function applyGraph(machine: Machine, inputs: ReadonlyMap<Slot, Tensor>): Record<string, Tensor> {
  const holdings = new Holdings(
    machine.tensors,
    new Set([...inputs.values(), ...handlesIn(machine.stored.values())]),
  );
  return machine.device.scope(() => {
    let state: State = { pending: machine.program.steps, values: inputs, reads: [], iterations: 0 };
    while (!isFinished(machine, state)) {
      state = finishAtOnce(uncompiled(machine, state, holdings));
      if (state.reads.length === 0) continue;
      const needs = `the model must read ${quoted(state.reads[0].name)} from the device, for a size or a branch`;
      throw new OpError(
        'UNSUPPORTED',
        `${needs}, and apply cannot wait; use run, or load only the outputs before it`,
      );
    }
    return outputsOf(machine, state, holdings);
  });
}
