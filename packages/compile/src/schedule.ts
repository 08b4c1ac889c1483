/** Plans a list of nodes on a device, as one enqueue if its backend has that and otherwise as one for each. */
import type { Backend, Replay, Sequence } from '@visionops/core/plugin';
import { type Buffer, bytesOf, mapValues, type Node, type View } from './graph.js';
import { type Lifetime, planArena } from './memory.js';
import { atOnce, now, type Work } from './slices.js';
import type { Target } from './target.js';

/** Enqueues the steps in turn, and pauses after each. A temporary lives from its first step to its last. */
function* enqueueSteps(
  backend: Backend,
  { steps }: Sequence,
  lifetimes: readonly Lifetime[],
  given: readonly unknown[],
): Work<void> {
  const temporaries = new Map<number, unknown>();
  const bufferOf = (slot: number): unknown => {
    if (slot < given.length) return given[slot];
    if (!temporaries.has(slot)) temporaries.set(slot, backend.alloc(lifetimes[slot - given.length].bytes));
    return temporaries.get(slot);
  };
  const release = (slot: number): void => {
    if (temporaries.has(slot)) backend.free(temporaries.get(slot));
    temporaries.delete(slot);
  };
  try {
    for (const [step, { run, inputs, outputs }] of steps.entries()) {
      run(mapValues(inputs, bufferOf), mapValues(outputs, bufferOf));
      for (const slot of [...Object.values(inputs), ...Object.values(outputs)])
        if (lifetimes[slot - given.length]?.last === step) release(slot);
      yield;
    }
  } finally {
    for (const slot of temporaries.keys()) release(slot);
  }
}

function stepByStep(backend: Backend, sequence: Sequence, lifetimes: readonly Lifetime[]): Required<Replay> {
  return {
    run(given) {
      atOnce(enqueueSteps(backend, sequence, lifetimes, given));
      return undefined;
    },
    async time(given) {
      const times: number[] = [];
      await backend.fence();
      let start = now();
      for (const _ of enqueueSteps(backend, sequence, lifetimes, given)) {
        await backend.fence();
        const end = now();
        times.push(end - start);
        start = end;
      }
      return times;
    },
  };
}

/** Each run is given the backend's buffers for `given`, in that order. All others are temporaries. */
export function schedule(nodes: readonly Node[], given: readonly Buffer[], target: Target): Required<Replay> {
  const slots = new Map(given.map((buffer, slot) => [buffer, slot]));
  const lifetimes: { bytes: number; first: number; last: number }[] = [];
  const steps = nodes.map((node, step) => {
    const slotOf = ({ buffer }: View): number => {
      const slot = slots.get(buffer) ?? slots.size;
      slots.set(buffer, slot);
      if (slot < given.length) return slot;
      lifetimes[slot - given.length] ??= { bytes: bytesOf(buffer), first: step, last: step };
      lifetimes[slot - given.length].last = step;
      return slot;
    };
    const run = target.runnerOf(node);
    return { run, inputs: mapValues(node.inputs, slotOf), outputs: mapValues(node.outputs, slotOf) };
  });
  const arena = planArena(lifetimes);
  const temporaries = lifetimes.map(({ bytes }, i) => ({ bytes, offset: arena.offsets[i] }));
  const sequence = { steps, given: given.length, temporaries, arenaBytes: arena.bytes };

  const stepwise = stepByStep(target.backend, sequence, lifetimes);
  const whole = target.backend.planSequence?.(sequence) ?? stepwise;
  return { run: whole.run.bind(whole), time: whole.time?.bind(whole) ?? stepwise.time };
}
