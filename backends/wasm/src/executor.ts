/** Runs one planned call at a time, and lends its kernel memory. */
import { type Address, type Arena, STACK_BYTES } from './binding.js';
import type { DeviceBuffer } from './buffers.js';
import type { Description } from './description.js';
import { Fault } from './fault.js';
import type { Heap } from './heap.js';
import type { Assignment } from './protocol.js';
import { type Blocks, Runtime } from './runtime.js';

/** The size of PackingKey in addon/native/call.h. */
const KEY_BYTES = 128;

export interface Plan extends Pick<Description, 'views' | 'accumulates'> {
  readonly address: Address;
  readonly bindings: Address;
  /** For each tensor, the least that its buffer must hold. */
  readonly extents: readonly number[];
  readonly blocks: Blocks;
}

/** Where one of a call's tensors lies: a whole buffer, or a part of an arena. */
export interface Operand {
  readonly buffer: DeviceBuffer;
  readonly address: Address;
  readonly bytes: number;
}

export class Executor {
  #runtime!: Runtime;
  #host!: Address;
  #running: { plan: Plan; operands: readonly Operand[] } | undefined;
  #fault: Fault | undefined;

  static async open(module: WebAssembly.Module, arena: Arena, threads: number): Promise<Executor> {
    const executor = new Executor();
    const runtime = await Runtime.open(module, arena, {
      borrow: (bytes) => executor.#orNull(() => runtime.heap.allocate(bytes)),
      giveBack: (scratch) => runtime.heap.free(scratch),
      packing: (...args) => executor.#orNull(() => executor.#packing(...args)),
    });
    executor.#runtime = runtime;
    executor.#host = runtime.into([], () => runtime.exports.open(threads));
    return executor;
  }

  get heap(): Heap {
    return this.#runtime.heap;
  }

  /** What a helper needs in order to take tasks. */
  assign(worker: number): Assignment {
    const stackTop = this.heap.allocate(STACK_BYTES) + STACK_BYTES;
    return { memory: this.heap.memory, host: this.#host, worker, stackTop };
  }

  dismissHelpers(): void {
    this.#runtime.exports.close(this.#host);
  }

  plan(description: Description): Plan {
    const { views, accumulates } = description;
    const { exports } = this.#runtime;
    const blocks: Blocks = [];
    const address = this.#runtime.plan(description, blocks);
    const bindings = this.#runtime.into(blocks, () => exports.bindings(address));
    const extents = [...views, ...accumulates].map((_, position) => exports.extent(address, position));
    return { address, bindings, extents, views, accumulates, blocks };
  }

  forget({ blocks }: Plan): void {
    this.#runtime.release(blocks);
  }

  run(plan: Plan, operands: readonly Operand[]): void {
    const { exports } = this.#runtime;
    for (const [position, { address, bytes }] of operands.entries()) {
      if (bytes < plan.extents[position])
        throw new Fault('INVALID_ARGUMENT', 'a buffer is too small for its tensor');
      exports.bind(plan.bindings, position, address);
    }
    this.#running = { plan, operands };
    this.#fault = undefined;
    exports.run(this.#host, plan.address, plan.bindings);
    this.#running = undefined;
    if (this.#fault) throw this.#fault;
    for (const { buffer } of operands) buffer.trimPacked();
  }

  #packing(input: number, key: Address, bytes: number, filledAt: Address): Address {
    const { plan, operands } = this.#running as { plan: Plan; operands: readonly Operand[] };
    const { buffer, address: start } = operands[input];
    const form = String.fromCharCode.apply(null, this.heap.bytesAt(key, KEY_BYTES) as unknown as number[]);
    const { address, filled } = buffer.packing(`${plan.views[input]} ${start} ${bytes} ${form}`, bytes);
    this.heap.bytesAt(filledAt, 1)[0] = Number(filled);
    return address;
  }

  /** A kernel cannot be thrown through: it has scratch to give back. The call fails when it returns. */
  #orNull(allocate: () => Address): Address {
    try {
      return allocate();
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      this.#fault ??= error;
      return 0;
    }
  }
}
