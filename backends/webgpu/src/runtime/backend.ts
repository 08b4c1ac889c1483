import { OpError } from '@visionops/core';
import type { Backend, Kernel, OperatorIdentity } from '@visionops/core/plugin';
import { HARDWARE_BUDGET, SOFTWARE_BUDGET } from '../tuning.js';
import type { Pipeline } from './dispatch.js';
import { allOf, withErrorScope } from './error-scope.js';
import { MAP_READ, READBACK_USAGE, TENSOR_USAGE } from './flags.js';
import { type DeviceBuffer, Pool, roundUp } from './pool.js';
import { Queue } from './queue.js';

export const BACKEND_NAME = 'webgpu';

export class WebGpuBackend implements Backend<DeviceBuffer> {
  readonly info: Readonly<Record<string, string | number>>;
  readonly queue: Queue;
  readonly pool: Pool;
  /** By source. */
  readonly pipelines: Map<string, Pipeline> = new Map();
  readonly #ownsDevice: boolean;
  readonly #reads = new Set<Promise<unknown>>();
  #loss: string | undefined;

  constructor(
    readonly device: GPUDevice,
    ownsDevice: boolean,
  ) {
    this.#ownsDevice = ownsDevice;
    const { vendor, architecture, description, device: model, isFallbackAdapter } = device.adapterInfo ?? {};
    const adapter = [vendor, architecture, model, description].filter(Boolean).join(' ') || 'unknown';
    // Deno calls no adapter a fallback.
    const isSoftware = isFallbackAdapter || /llvmpipe/.test(adapter);
    this.queue = new Queue(device, isSoftware ? SOFTWARE_BUDGET : HARDWARE_BUDGET);
    this.pool = new Pool(device, (chunk) => this.queue.retire(chunk));
    this.info = {
      adapter,
      software: Number(isSoftware),
      maxTensorBytes: this.pool.limit,
    };
    device.lost.then(({ reason, message }) => {
      this.#loss = message || reason;
    });
  }

  kernelFor(_: OperatorIdentity): Kernel<unknown, DeviceBuffer> | undefined {
    return undefined;
  }

  alloc(bytes: number): DeviceBuffer {
    this.pool.checkSize('the tensor', bytes);
    return { chunk: this.pool.take(bytes, TENSOR_USAGE), bytes };
  }

  /** A buffer that was handed out is never used again, so that a stale use of it is an error. */
  free(buffer: DeviceBuffer): void {
    this.forgetPacked(buffer);
    this.pool.give(buffer.chunk, !buffer.shared);
  }

  forgetPacked(buffer: DeviceBuffer): void {
    for (const packed of buffer.packed?.values() ?? []) this.free(packed);
    buffer.packed = undefined;
  }

  write(buffer: DeviceBuffer, data: Uint8Array): void {
    this.forgetPacked(buffer);
    let words = data;
    // Dawn takes no shared memory, and a browser no resizable buffer.
    const isPlain = data.buffer instanceof ArrayBuffer && !(data.buffer as { resizable?: boolean }).resizable;
    if (data.length % 4 > 0 || !isPlain) {
      words = new Uint8Array(roundUp(data.length, 4));
      words.set(data);
    }
    if (words.length > 0) this.queue.upload(buffer, words);
  }

  read(buffer: DeviceBuffer, into: Uint8Array): Promise<void> {
    return this.#readBack(buffer, (mapped) => {
      // Core reports an array that has been detached or resized.
      if (into.length === buffer.bytes && into.length > 0) into.set(new Uint8Array(mapped, 0, into.length));
    });
  }

  copy(from: DeviceBuffer, to: DeviceBuffer): void {
    this.forgetPacked(to);
    this.queue.add({
      reads: [from],
      writes: [to],
      record: (recorder) =>
        recorder.encoder().copyBufferToBuffer(from.chunk.gpu, 0, to.chunk.gpu, 0, roundUp(to.bytes, 4)),
    });
  }

  clear(buffer: DeviceBuffer): void {
    this.forgetPacked(buffer);
    this.queue.add({
      reads: [],
      writes: [buffer],
      record: (recorder) => recorder.encoder().clearBuffer(buffer.chunk.gpu, 0, roundUp(buffer.bytes, 4)),
    });
  }

  /** A read, because `onSubmittedWorkDone` also resolves on a device that has been lost. */
  fence(): Promise<void> {
    const marker = this.alloc(4);
    this.clear(marker);
    marker.scope = this.queue.takeUnreported();
    const done = this.#readBack(marker, () => {});
    this.free(marker);
    return done;
  }

  memory(): { cachedBytes: number; peakBytes: number } {
    return { cachedBytes: this.pool.cachedBytes, peakBytes: this.pool.peakBytes };
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#reads, this.fence()]);
    this.pool.close();
    this.queue.uniforms.gpu.destroy();
    // The `lost` promise of a caller's device keeps this object alive.
    this.pipelines.clear();
    if (this.#ownsDevice) this.device.destroy();
  }

  #readBack(source: DeviceBuffer, take: (mapped: ArrayBuffer) => void): Promise<void> {
    const staging: DeviceBuffer = {
      chunk: this.pool.take(source.bytes, READBACK_USAGE),
      bytes: source.bytes,
    };
    this.copy(source, staging);
    this.queue.submit();
    const reading = this.#map(staging, take).finally(() => this.#reads.delete(reading));
    this.#reads.add(reading);
    return reading;
  }

  async #map({ chunk, scope }: DeviceBuffer, take: (mapped: ArrayBuffer) => void): Promise<void> {
    const [mapping, mapped] = withErrorScope(this.device, () =>
      chunk.gpu.mapAsync(MAP_READ).catch((error: Error) => error),
    );
    const [refusal, error] = await Promise.all([mapping, allOf([scope, mapped])?.error]);
    try {
      if (error && this.#loss === undefined) throw new OpError(error.code, error.message);
      if (refusal || error) {
        throw new OpError(
          'DEVICE_LOST',
          `the GPU device was lost (${this.#loss ?? refusal?.message}); create a new one`,
        );
      }
      take(chunk.gpu.getMappedRange());
    } finally {
      if (!refusal) chunk.gpu.unmap();
      this.pool.give(chunk);
    }
  }
}
