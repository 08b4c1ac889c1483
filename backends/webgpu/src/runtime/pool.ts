/** A device's buffers. The queue is in order, so a freed one can serve the very next call. */
import { OpError } from '@visionops/core';
import { judged, type Verdict } from './verdict.js';

/** GPUBufferUsage, which is no global in Node. */
export const USAGE = { tensor: 0x80 | 0x4 | 0x8, readback: 0x1 | 0x8, uniform: 0x40 | 0x8 } as const;

/** The cache may hold this much, or as much as was ever in use at once. */
const CACHE_ALLOWANCE = 64 * 2 ** 20;
const MOST_CACHED = 256;

export interface Chunk {
  readonly gpu: GPUBuffer;
  /** On its creation. Someone else's buffer has none. */
  readonly verdict?: Verdict;
}

/** What the backend names its memory by. */
export interface DeviceBuffer {
  readonly chunk: Chunk;
  readonly bytes: number;
  /** On the work that gave it its values. */
  verdict?: Verdict | undefined;
  /** Whether code outside the backend holds its GPUBuffer, and may change it at any time. */
  shared?: boolean;
  /** Its packed forms, the most recently made last. */
  packed?: Map<string, DeviceBuffer> | undefined;
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

export class Pool {
  /** The largest buffer that a shader can see whole. */
  readonly limit: number;
  readonly #device: GPUDevice;
  readonly #retire: (chunk: Chunk) => void;
  readonly #live = new Set<Chunk>();
  /** The most recently used last. */
  readonly #cached: Chunk[] = [];
  #liveBytes = 0;
  cachedBytes = 0;
  peakBytes = 0;

  /** `retire` destroys a chunk once the work that uses it has been submitted. */
  constructor(device: GPUDevice, retire: (chunk: Chunk) => void) {
    this.#device = device;
    this.#retire = retire;
    const { maxStorageBufferBindingSize, maxBufferSize } = device.limits;
    this.limit = Math.floor(Math.min(maxStorageBufferBindingSize, maxBufferSize) / 16) * 16;
  }

  checkSize(what: string, bytes: number): void {
    if (bytes <= this.limit) return;
    throw new OpError(
      'TOO_LARGE',
      `${what} takes ${bytes} bytes, past this GPU device's binding limit of ${this.limit}`,
    );
  }

  take(bytes: number, usage: number): Chunk {
    // Eight sizes to each doubling, so that similar requests share chunks.
    const step = Math.max(256, 2 ** Math.floor(Math.log2(bytes) - 3));
    const size = Math.min(roundUp(bytes || 1, step), this.limit);
    const fits = ({ gpu, verdict }: Chunk): boolean =>
      gpu.size === size && gpu.usage === usage && verdict?.state !== 'failed';
    const index = this.#cached.findLastIndex(fits);
    let chunk: Chunk;
    if (index >= 0) {
      [chunk] = this.#cached.splice(index, 1);
      this.cachedBytes -= size;
    } else {
      this.trim(Math.max(CACHE_ALLOWANCE, this.peakBytes));
      const [gpu, verdict] = judged(this.#device, () =>
        this.#device.createBuffer({ label: 'visionops', size, usage }),
      );
      chunk = { gpu, verdict };
      // So that trying again has a chance.
      verdict.fault.then((fault) => fault && this.trim(0));
    }
    this.#live.add(chunk);
    this.#liveBytes += size;
    this.peakBytes = Math.max(this.peakBytes, this.#liveBytes);
    return chunk;
  }

  give(chunk: Chunk, reusable = true): void {
    if (!this.#live.delete(chunk)) return;
    this.#liveBytes -= chunk.gpu.size;
    if (reusable) {
      this.#cached.push(chunk);
      this.cachedBytes += chunk.gpu.size;
      this.trim(this.cachedBytes);
    } else this.#retire(chunk);
  }

  trim(bytes: number): void {
    while (this.cachedBytes > bytes || this.#cached.length > MOST_CACHED) {
      const oldest = this.#cached.shift() as Chunk;
      this.cachedBytes -= oldest.gpu.size;
      this.#retire(oldest);
    }
  }

  close(): void {
    for (const chunk of this.#live) this.give(chunk, false);
    this.trim(0);
  }
}
