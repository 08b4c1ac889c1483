/** An instance of the module with its heap, which can make plans. */
import type { ErrorCode } from '@visionops/core';
import { type Address, type Arena, type Exports, type Imports, instantiate } from './binding.js';
import type { Description } from './description.js';
import { Fault } from './fault.js';
import { Heap } from './heap.js';

/** The blocks that something of C++'s lies in. Freeing them destroys it. */
export type Blocks = Address[];

export class Runtime {
  readonly heap: Heap;
  #exports!: Exports;
  #blocks: Blocks = [];

  private constructor(arena: Arena) {
    this.heap = new Heap(arena);
  }

  static async open(module: WebAssembly.Module, arena: Arena, lent?: Partial<Imports>): Promise<Runtime> {
    const runtime = new Runtime(arena);
    const { heap } = runtime;
    runtime.#exports = await instantiate(module, arena.memory, {
      ...lent,
      reserve: (bytes) => runtime.#reserve(bytes >>> 0),
      fail: (code, message) => {
        throw new Fault(heap.textAt(code) as ErrorCode, heap.textAt(message));
      },
    });
    runtime.#exports.__wasm_call_ctors();
    return runtime;
  }

  get exports(): Exports {
    return this.#exports;
  }

  /** The ids in the kernels' table. */
  kernels(): string[] {
    const ids: string[] = [];
    for (let id = this.#exports.kernelId(0); id; id = this.#exports.kernelId(ids.length))
      ids.push(this.heap.textAt(id));
    return ids;
  }

  /** Runs `make`, and adds what the module allocates meanwhile to `blocks`. A throw frees them all. */
  into<T>(blocks: Blocks, make: () => T): T {
    const stack = this.#exports.__stack_pointer;
    const top: number = stack.value;
    this.#blocks = blocks;
    try {
      return make();
    } catch (error) {
      stack.value = top;
      this.release(blocks);
      throw error;
    }
  }

  release(blocks: Blocks): void {
    for (const block of blocks.splice(0)) this.heap.free(block);
  }

  /** Checks and prepares a call, or throws a Fault. */
  plan({ line, numbers, words }: Description, blocks: Blocks): Address {
    const passing: Blocks = [];
    const read = this.into(passing, () => {
      const text = new TextEncoder().encode(words);
      const list = this.#copy(new Uint8Array(numbers.buffer));
      return this.#exports.readFields(list, numbers.length, this.#copy(text), text.length);
    });
    try {
      return this.into(blocks, () => this.#exports.plan(read, line));
    } finally {
      this.release(passing);
    }
  }

  #reserve(bytes: number): Address {
    const block = this.heap.allocate(bytes);
    this.#blocks.push(block);
    return block;
  }

  #copy(bytes: Uint8Array): Address {
    const block = this.#reserve(bytes.length);
    this.heap.bytesAt(block).set(bytes);
    return block;
  }
}
