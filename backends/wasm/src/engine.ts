/** Carries out a device's commands on its buffers. Each throws the Fault that it also leaves in its outputs. */
import { DeviceBuffer } from './buffers.js';
import type { Description } from './description.js';
import type { Executor, Operand, Plan } from './executor.js';
import { Fault } from './fault.js';
import { outOfMemory } from './heap.js';
import type { SequenceDescription } from './protocol.js';

/** Work that can be paused between its steps. */
export type Steps = Generator<void, void>;

/** A plan is made when it first runs, so that running out of memory is that call's failure alone. */
interface Planned {
  readonly inputs: number;
  plan: Plan | Description;
}

function isMade(plan: Plan | Description): plan is Plan {
  return 'address' in plan;
}

function find<T>(table: ReadonlyMap<number, T>, id: number): T {
  const found = table.get(id);
  if (found) return found;
  throw new Fault('INVALID_ARGUMENT', 'a buffer is unknown or was freed');
}

export class Engine {
  readonly #executor: Executor;
  readonly #buffers = new Map<number, DeviceBuffer>();
  readonly #plans = new Map<number, Planned>();
  readonly #sequences = new Map<number, SequenceDescription & { readonly written: ReadonlySet<number> }>();

  constructor(executor: Executor) {
    this.#executor = executor;
  }

  alloc(id: number, bytes: number): void {
    this.#buffers.set(id, new DeviceBuffer(this.#executor.heap, bytes));
  }

  free(id: number): void {
    find(this.#buffers, id).release();
    this.#buffers.delete(id);
  }

  write(id: number, data: ArrayBuffer): void {
    this.#overwrite(id, () => new Uint8Array(data));
  }

  copy(from: number, to: number): void {
    this.#overwrite(to, () => this.#valuesOf(from));
  }

  clear(id: number): void {
    const buffer = find(this.#buffers, id);
    this.#blaming([buffer], () => buffer.clear());
  }

  read(id: number): ArrayBuffer {
    const values = this.#valuesOf(id);
    try {
      return values.slice().buffer;
    } catch {
      throw outOfMemory(values.length);
    }
  }

  plan(id: number, description: Description): void {
    this.#plans.set(id, { inputs: description.views.length, plan: description });
  }

  sequence(id: number, description: SequenceDescription): void {
    const outputs = description.steps.flatMap(({ plan, slots }) =>
      slots.slice(find(this.#plans, plan).inputs),
    );
    this.#sequences.set(id, { ...description, written: new Set(outputs) });
  }

  forget(id: number): void {
    const plan = this.#plans.get(id)?.plan;
    if (plan && isMade(plan)) this.#executor.forget(plan);
    this.#plans.delete(id);
    this.#sequences.delete(id);
  }

  run(id: number, ids: readonly number[]): void {
    const { inputs } = find(this.#plans, id);
    const buffers = ids.map((buffer) => find(this.#buffers, buffer));
    this.#blaming(buffers.slice(inputs), () => {
      const plan = this.#made(id);
      const operands = buffers.map((buffer, position): Operand => {
        if (position < inputs) return { buffer, address: buffer.forReading(), bytes: buffer.bytes };
        if (plan.accumulates[position - inputs]) buffer.forReading();
        return { buffer, address: buffer.forWriting(), bytes: buffer.bytes };
      });
      this.#executor.run(plan, operands);
    });
  }

  /** It asks `goesOn` before each step. If not, it fails its outputs and throws nothing. */
  *replay(id: number, ids: readonly number[], goesOn: () => boolean): Steps {
    const { steps, temporaries, arenaBytes, written } = find(this.#sequences, id);
    const given = ids.map((buffer) => find(this.#buffers, buffer));
    const outputs = given.filter((_, slot) => written.has(slot));
    // Taken for each run, so that all sequences work in the same warm memory.
    const arena = new DeviceBuffer(this.#executor.heap, arenaBytes);
    try {
      const places = this.#blaming(outputs, (): Operand[] => {
        const whole = given.map((buffer, slot) => {
          const address = written.has(slot) ? buffer.forWriting() : buffer.forReading();
          return { buffer, address, bytes: buffer.bytes };
        });
        const start = arena.forWriting();
        const parts = temporaries.map(({ offset, bytes }) => ({
          buffer: arena,
          address: start + offset,
          bytes,
        }));
        return [...whole, ...parts];
      });
      for (const { plan, slots } of steps) {
        if (!goesOn()) {
          for (const output of outputs) output.fail(new Fault('DISPOSED', 'the call was cancelled'));
          return;
        }
        const operands = slots.map((slot) => places[slot]);
        for (const { buffer } of operands.slice(find(this.#plans, plan).inputs)) buffer.dropPacked();
        this.#blaming(outputs, () => this.#executor.run(this.#made(plan), operands));
        arena.dropPacked();
        yield;
      }
    } finally {
      arena.release();
    }
  }

  #made(id: number): Plan {
    const planned = find(this.#plans, id);
    if (!isMade(planned.plan)) planned.plan = this.#executor.plan(planned.plan);
    return planned.plan;
  }

  #valuesOf(id: number): Uint8Array {
    const buffer = find(this.#buffers, id);
    return this.#executor.heap.bytesAt(buffer.forReading(), buffer.bytes);
  }

  #overwrite(id: number, source: () => Uint8Array): void {
    const buffer = find(this.#buffers, id);
    this.#blaming([buffer], () => {
      const values = source();
      if (values.length !== buffer.bytes)
        throw new Fault('INVALID_ARGUMENT', 'the data and the buffer differ in size');
      this.#executor.heap.bytesAt(buffer.forWriting()).set(values);
    });
  }

  #blaming<T>(outputs: readonly DeviceBuffer[], work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      for (const output of outputs) output.fail(error);
      // One may have been allocated and never filled. Without the others, a second try may fit.
      if (error.code === 'OUT_OF_MEMORY') for (const buffer of this.#buffers.values()) buffer.dropPacked();
      throw error;
    }
  }
}
