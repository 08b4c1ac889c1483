/** A function, compiled for one device and one set of input shapes. */
import type { Device, Tensor } from '@visionops/core';
import { asCaller } from '@visionops/core/operator';
import { backendOf, bufferOf, type Replay, tensorOn } from '@visionops/core/plugin';
import { hold } from '@visionops/core/recording';
import type { ConstantPool, Constants } from './constants.js';
import { type Buffer, type Graph, mapValues, type Named, type View } from './graph.js';
import { optimize } from './optimize.js';
import { prune } from './passes/prune.js';
import { schedule } from './schedule.js';
import type { Work } from './slices.js';
import { isMissingKernel, Target } from './target.js';
import type { Trace } from './trace.js';
import type { ProfiledStep } from './types.js';

export class Plan {
  readonly #device: Device;
  readonly #held: readonly Tensor[];
  readonly #inputNames: readonly string[];
  readonly #constants: Constants;
  /** The backend's buffers for the weights and the constants. They follow the inputs', and the results' come last. */
  readonly #kept: readonly unknown[];
  /** Each result, and which of the given buffers has its values. That is its own, unless no step writes it. */
  readonly #outputs: Named<{ view: View; slot: number; isWritten: boolean }>;
  readonly #replay: Required<Replay>;

  constructor({ inputs, held }: Trace, graph: Graph, target: Target, pool: ConstantPool) {
    this.#device = target.device;
    this.#held = held;
    this.#inputNames = Object.keys(inputs);
    this.#constants = pool.fold(graph, target);
    const { nodes, kept } = this.#constants;
    this.#kept = Array.from(kept.values(), ({ tensor }) => bufferOf(tensor));
    const slots = new Map<Buffer, number>();
    for (const buffer of [...Object.values(inputs), ...kept.keys()]) slots.set(buffer, slots.size);
    this.#outputs = mapValues(graph.outputs, (view) => {
      const isWritten = !slots.has(view.buffer);
      if (isWritten) slots.set(view.buffer, slots.size);
      return { view, slot: slots.get(view.buffer) as number, isWritten };
    });
    try {
      this.#replay = schedule(nodes, [...slots.keys()], target);
    } catch (error) {
      this.#constants.release();
      throw error;
    }
  }

  run(inputs: Named<Tensor>): { results: Named<Tensor>; cancel: (() => void) | undefined } {
    let cancel: (() => void) | undefined;
    const results = this.#enqueue(inputs, (given) => {
      cancel = this.#replay.run(given);
    });
    return { results, cancel };
  }

  async profile(inputs: Named<Tensor>): Promise<ProfiledStep[]> {
    // Timing may wait between steps, and meanwhile the caller may dispose of anything.
    const handles = [
      ...Object.values(inputs),
      ...this.#held,
      ...Array.from(this.#constants.kept.values(), ({ tensor }) => tensor),
    ].map(hold);
    try {
      let timing: Promise<number[]> = Promise.resolve([]);
      const results = this.#enqueue(inputs, (given) => {
        timing = this.#replay.time(given);
      });
      for (const result of Object.values(results)) {
        handles.push(hold(result));
        result.dispose();
      }
      const times = await timing;
      return this.#constants.nodes.map(({ kernel, origins, outputs }, step) => ({
        kernel: kernel.id,
        calls: [...new Set(origins)],
        shape: [...Object.values(outputs)[0].shape],
        milliseconds: times[step],
      }));
    } finally {
      for (const handle of handles) handle.dispose();
    }
  }

  dispose(): void {
    this.#constants.release();
    for (const weight of this.#held) weight.dispose();
  }

  #enqueue(inputs: Named<Tensor>, replay: (given: readonly unknown[]) => void): Named<Tensor> {
    const backend = backendOf(this.#device);
    const allocate = (bytes: number): unknown => backend.alloc(bytes);
    const results: Record<string, Tensor> = {};
    try {
      this.#constants.refresh();
      const given = [...this.#inputNames.map((name) => bufferOf(inputs[name])), ...this.#kept];
      for (const name in this.#outputs) {
        const { view, slot, isWritten } = this.#outputs[name];
        results[name] = tensorOn(this.#device, view.shape, view.dtype, allocate);
        if (isWritten) given[slot] = bufferOf(results[name]);
      }
      replay(given);
      for (const name in this.#outputs) {
        const { slot, isWritten } = this.#outputs[name];
        if (!isWritten) backend.copy(given[slot], bufferOf(results[name]));
      }
      return results;
    } catch (error) {
      for (const name in results) results[name].dispose();
      throw error;
    }
  }
}

/** Plans each node's kernel, which the target remembers. */
function* planned(graph: Graph, target: Target): Work<Graph> {
  for (const node of graph.nodes) {
    target.runnerOf(node);
    yield;
  }
  return graph;
}

function* runnable(traced: Graph, target: Target): Work<Graph> {
  try {
    return yield* planned(yield* optimize(traced, target), target);
  } catch (error) {
    if (!isMissingKernel(error)) throw error;
    // A backend may have every kernel that the function calls, and lack one that a pass brought in.
    return yield* planned(prune(traced), target);
  }
}

export function* makePlan(device: Device, tracing: Work<Trace>, pool: ConstantPool): Work<Plan> {
  const traced = yield* tracing;
  try {
    const target = asCaller('compile', () => new Target(device));
    return new Plan(traced, yield* runnable(traced.graph, target), target, pool);
  } catch (error) {
    for (const weight of traced.held) weight.dispose();
    throw error;
  }
}
