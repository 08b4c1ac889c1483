/** Gathers commands, and submits them together: at the end of the task, or sooner when they are many or long. */

import { OpError } from '@visionops/core';
import { RISKY_BYTES, UNIFORM_BYTES } from '../tuning.js';
import { allOf, ErrorScope, type PendingError, withErrorScope } from './error-scope.js';
import { UNIFORM_USAGE } from './flags.js';
import { type Chunk, type DeviceBuffer, roundUp } from './pool.js';

/** What a command records into. */
export interface Recorder {
  /** Ends the compute pass, if one is open. */
  encoder(): GPUCommandEncoder;
  /** `descriptor` is for a new one, if none is open. */
  pass(descriptor?: GPUComputePassDescriptor): GPUComputePassEncoder;
}

export interface Command {
  readonly reads: readonly DeviceBuffer[];
  /** Those that keep some of their values are among `reads` too. */
  readonly writes: readonly DeviceBuffer[];
  readonly work?: number;
  readonly uniforms?: Uint32Array;
  /** Of something else that the command needs. */
  readonly cause?: ErrorScope;
  /** `offset` is where its uniforms are. */
  record(recorder: Recorder, offset: number): void;
}

export type Bind = (pipeline: GPUComputePipeline, resources: readonly GPUBufferBinding[]) => GPUBindGroup;

/** One error invalidates a whole submission, so its commands share an error scope. */
class Batch {
  readonly steps: ((recorder: Recorder) => void)[] = [];
  readonly chunks = new Set<Chunk>();
  readonly retired: Chunk[] = [];
  uniformBytes = 0;
  work = 0;
  settle!: (error: PendingError | undefined) => void;
  readonly scope: ErrorScope = new ErrorScope([
    new Promise((resolve) => {
      this.settle = resolve;
    }),
  ]);
}

/** A buffer that could not be made would invalidate a whole submission, so work on a large new one goes alone. */
export function mayBeMissing({ chunk: { gpu, scope } }: DeviceBuffer): boolean {
  return scope?.state === 'invalid' || (scope?.state === 'pending' && gpu.size >= RISKY_BYTES);
}

function refusal({ message }: Error): OpError {
  return new OpError('INVALID_ARGUMENT', `WebGPU refused a command: ${message}`);
}

export class Queue {
  readonly #device: GPUDevice;
  readonly uniforms: Chunk;
  readonly #uniformValues = new Uint32Array(UNIFORM_BYTES / 4);
  #batch: Batch | undefined;
  #unreported: ErrorScope | undefined;

  /** A replay brings its own, which keeps its bind groups. */
  bind: Bind = (pipeline, resources) =>
    this.#device.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries: resources.map((resource, binding) => ({ binding, resource })),
    });
  /** Whether no single command may have a submission to itself. A replay sees to that for all of its commands. */
  isReplaying: boolean = false;

  /** `budget` is the most work in one submission. */
  constructor(
    device: GPUDevice,
    public budget: number,
  ) {
    this.#device = device;
    const [gpu, scope] = withErrorScope(device, () =>
      device.createBuffer({ size: UNIFORM_BYTES, usage: UNIFORM_USAGE }),
    );
    this.uniforms = { gpu, scope };
  }

  add({ reads, writes, work = 0, uniforms, cause, record }: Command): void {
    const slot = roundUp(uniforms?.byteLength ?? 4, this.#device.limits.minUniformBufferOffsetAlignment);
    const all = [...reads, ...writes];
    const alone = !this.isReplaying && all.some(mayBeMissing);
    const open = this.#batch;
    const full = open && (open.uniformBytes + slot > UNIFORM_BYTES || open.work + work > this.budget);
    if (alone || full) this.submit();
    if (!this.#batch) {
      this.#batch = new Batch();
      queueMicrotask(() => this.submit());
    }
    const batch = this.#batch;
    const offset = batch.uniformBytes;
    if (uniforms) this.#uniformValues.set(uniforms, offset / 4);
    batch.uniformBytes += slot;
    batch.work += work;
    batch.steps.push((recorder) => record(recorder, offset));

    const scope = allOf([...reads.map((buffer) => buffer.scope), cause, batch.scope]);
    for (const buffer of writes) buffer.scope = scope;
    for (const { chunk } of all) batch.chunks.add(chunk);
    // Whatever its other user submits next must come after this.
    if (alone || (!this.isReplaying && all.some(({ shared }) => shared))) this.submit();
  }

  /** `data` has a multiple of 4 bytes. */
  upload(buffer: DeviceBuffer, data: Uint8Array): void {
    const { chunk } = buffer;
    // An upload goes straight to the GPU's queue, where it would overtake the batch.
    if (this.#batch?.chunks.has(chunk)) this.submit();
    const [, scope] = withErrorScope(this.#device, () =>
      this.#device.queue.writeBuffer(chunk.gpu, 0, data as Uint8Array<ArrayBuffer>),
    );
    buffer.scope = allOf([chunk.scope, scope]);
    this.#unreported = allOf([this.#unreported, buffer.scope]);
  }

  retire(chunk: Chunk): void {
    if (this.#batch?.chunks.has(chunk)) this.#batch.retired.push(chunk);
    else chunk.gpu.destroy();
  }

  submit(): void {
    const batch = this.#batch;
    if (!batch) return;
    this.#batch = undefined;
    // This may run in a microtask, with no caller to throw to, so an exception invalidates the batch too.
    const [sending, scope] = withErrorScope(this.#device, async () => this.#send(batch));
    const sent = new ErrorScope([sending.then(() => undefined, refusal)]);
    // A buffer that could not be made is the cause of the validation error that follows.
    const creations = [this.uniforms, ...batch.chunks].map((chunk) => chunk.scope);
    batch.settle(allOf([...creations, sent, scope])?.error);
    this.#unreported = allOf([this.#unreported, batch.scope]);
    for (const { gpu } of batch.retired) gpu.destroy();
  }

  #send({ steps, uniformBytes }: Batch): void {
    const { queue } = this.#device;
    const encoder = this.#device.createCommandEncoder();
    let pass: GPUComputePassEncoder | undefined;
    const recorder: Recorder = {
      encoder() {
        pass?.end();
        pass = undefined;
        return encoder;
      },
      pass(descriptor) {
        pass ??= encoder.beginComputePass(descriptor);
        return pass;
      },
    };
    for (const step of steps) step(recorder);
    queue.writeBuffer(this.uniforms.gpu, 0, this.#uniformValues, 0, uniformBytes / 4);
    queue.submit([recorder.encoder().finish()]);
  }

  /** The error scope of all work since this was last asked for. */
  takeUnreported(): ErrorScope | undefined {
    this.submit();
    const scope = this.#unreported;
    this.#unreported = undefined;
    return scope;
  }
}
