/** A device's buffers: their values, the packed forms that kernels make of those, and their faults. */
import type { Address } from './binding.js';
import type { Fault } from './fault.js';
import type { Heap } from './heap.js';

/** A weight in training that serves images of several sizes can have four for y, and four for x's gradient. */
const MOST_PACKED_FORMS = 8;

/** Memory comes with the first values. A call that fails leaves its fault in its outputs, and so do calls on those. */
export class DeviceBuffer {
  readonly #heap: Heap;
  #address: Address | undefined;
  #fault: Fault | undefined;
  /** The most recently used last. */
  #packed: Map<string, Address> | undefined;

  constructor(
    heap: Heap,
    readonly bytes: number,
  ) {
    this.#heap = heap;
  }

  /** Throws the buffer's fault. One that was never written holds zeros. */
  forReading(): Address {
    if (this.#fault) throw this.#fault;
    return this.#address ?? this.clear();
  }

  forWriting(): Address {
    this.dropPacked();
    this.#address ??= this.#heap.allocate(this.bytes);
    this.#fault = undefined;
    return this.#address;
  }

  clear(): Address {
    const address = this.forWriting();
    this.#heap.bytesAt(address, this.bytes).fill(0);
    return address;
  }

  /** A form that lasts until the values change. `filled` is false if it is new. */
  packing(key: string, bytes: number): { address: Address; filled: boolean } {
    this.#packed ??= new Map();
    const kept = this.#packed.get(key);
    const address = kept ?? this.#heap.allocate(bytes);
    this.#packed.delete(key);
    this.#packed.set(key, address);
    return { address, filled: kept !== undefined };
  }

  /** Between calls, since a kernel may be using any number of forms. */
  trimPacked(): void {
    this.dropPacked(MOST_PACKED_FORMS);
  }

  dropPacked(keep = 0): void {
    if (!this.#packed) return;
    for (const [key, address] of this.#packed) {
      if (this.#packed.size <= keep) return;
      this.#packed.delete(key);
      this.#heap.free(address);
    }
  }

  release(): void {
    this.dropPacked();
    if (this.#address !== undefined) this.#heap.free(this.#address);
    this.#address = undefined;
  }

  fail(fault: Fault): void {
    this.release();
    this.#fault = fault;
  }
}
