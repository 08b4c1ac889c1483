/** A device's buffers. The queue is in order, so a freed one can serve the very next call. */

import { OpError } from '@visionops/core';
import { CACHE_ALLOWANCE, MAX_CACHED, MIN_SIZE_STEP } from '../tuning.js';
import { type ErrorScope, withErrorScope } from './error-scope.js';

export interface Chunk {
  readonly gpu: GPUBuffer;
  /** Of its creation. Someone else's buffer has none. */
  readonly scope?: ErrorScope;
}

/** What the backend names its memory by. */
export interface DeviceBuffer {
  readonly chunk: Chunk;
  readonly bytes: number;
  /** Of the work that gave it its values. */
  scope?: ErrorScope | undefined;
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
    const step = Math.max(MIN_SIZE_STEP, 2 ** Math.floor(Math.log2(bytes) - 3));
    const size = Math.min(roundUp(bytes || 1, step), this.limit);
    const fits = ({ gpu, scope }: Chunk): boolean =>
      gpu.size === size && gpu.usage === usage && scope?.state !== 'invalid';
    const index = this.#cached.findLastIndex(fits);
    let chunk: Chunk;
    if (index >= 0) {
      [chunk] = this.#cached.splice(index, 1);
      this.cachedBytes -= size;
    } else {
      this.trim(Math.max(CACHE_ALLOWANCE, this.peakBytes));
      const [gpu, scope] = withErrorScope(this.#device, () =>
        this.#device.createBuffer({ label: 'visionops', size, usage }),
      );
      chunk = { gpu, scope };
      // So that trying again has a chance.
      scope.error.then((error) => error && this.trim(0));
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
    while (this.cachedBytes > bytes || this.#cached.length > MAX_CACHED) {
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
