/** Best-fit allocation in a memory that grows as needed. It cannot shrink, so what is freed waits for reuse. */
import { type Address, type Arena, PAGE_BYTES, STATIC_BYTES } from './binding.js';
import { Fault } from './fault.js';

/** kCacheLine of cpu-kernels/host.h: every block starts on one, and may be read that far past its end. */
const ALIGNMENT = 64;
/** C++ on 32 bits cannot index a larger object. */
export const MOST_BLOCK_BYTES: number = 2 ** 31 - PAGE_BYTES;
/** Growing interrupts every thread, so it is done in steps. Pages cost nothing until they are touched. */
const GROWTH_BYTES = 2 ** 22;

function roundUp(bytes: number, multiple: number): number {
  return Math.ceil(bytes / multiple) * multiple;
}

export function outOfMemory(bytes: number): Fault {
  const limit = bytes > MOST_BLOCK_BYTES ? 'a block must be under 2 GiB' : 'it cannot grow that far';
  return new Fault('OUT_OF_MEMORY', `WebAssembly's memory has no room for ${bytes} more bytes: ${limit}`);
}

interface Hole {
  start: Address;
  end: Address;
}

export class Heap {
  readonly memory: WebAssembly.Memory;
  readonly #sizes = new Map<Address, number>();
  /** By address. No two touch, and the last is the room that has never been used, or is free again. */
  readonly #holes: Hole[];
  #mapped = STATIC_BYTES;
  #highest = STATIC_BYTES;
  #used = 0;
  #peak = 0;

  constructor({ memory, limit }: Arena) {
    this.memory = memory;
    this.#holes = [{ start: STATIC_BYTES, end: limit - ALIGNMENT }];
  }

  totals(): { cachedBytes: number; peakBytes: number } {
    return { cachedBytes: this.#highest - STATIC_BYTES - this.#used, peakBytes: this.#peak };
  }

  bytesAt(address: Address, length?: number): Uint8Array {
    return new Uint8Array(this.memory.buffer, address >>> 0, length);
  }

  /** A string that ends in a zero byte. */
  textAt(address: Address): string {
    const bytes = this.bytesAt(address);
    return new TextDecoder().decode(bytes.slice(0, bytes.indexOf(0)));
  }

  /** Throws `OUT_OF_MEMORY`. */
  allocate(bytes: number): Address {
    const size = roundUp(Math.max(bytes, 1), ALIGNMENT);
    const index = this.#bestFit(size);
    const hole = this.#holes[index];
    const { start } = hole;
    const end = start + size;
    if (size > MOST_BLOCK_BYTES || end > hole.end || !this.#map(end + ALIGNMENT)) throw outOfMemory(bytes);
    hole.start = end;
    if (end === hole.end && index < this.#holes.length - 1) this.#holes.splice(index, 1);
    this.#sizes.set(start, size);
    this.#used += size;
    this.#peak = Math.max(this.#peak, this.#used);
    this.#highest = Math.max(this.#highest, end);
    return start;
  }

  free(address: Address): void {
    const start = address >>> 0;
    const end = start + (this.#sizes.get(start) as number);
    this.#sizes.delete(start);
    this.#used -= end - start;
    const index = this.#holes.findIndex((hole) => hole.start >= end);
    const before: Hole | undefined = this.#holes[index - 1];
    const after = this.#holes[index];
    if (before?.end === start && after.start === end) {
      after.start = before.start;
      this.#holes.splice(index - 1, 1);
    } else if (before?.end === start) {
      before.end = end;
    } else if (after.start === end) {
      after.start = start;
    } else {
      this.#holes.splice(index, 0, { start, end });
    }
  }

  /** The last hole is the last resort. */
  #bestFit(size: number): number {
    const last = this.#holes.length - 1;
    let best = last;
    let least = Number.POSITIVE_INFINITY;
    for (let index = 0; index < last && least > size; index++) {
      const room = this.#holes[index].end - this.#holes[index].start;
      if (room < size || room >= least) continue;
      best = index;
      least = room;
    }
    return best;
  }

  #map(end: Address): boolean {
    if (end <= this.#mapped) return true;
    const mapped = roundUp(end, GROWTH_BYTES);
    try {
      this.memory.grow((mapped - this.#mapped) / PAGE_BYTES);
    } catch {
      return false;
    }
    this.#mapped = mapped;
    return true;
  }
}
