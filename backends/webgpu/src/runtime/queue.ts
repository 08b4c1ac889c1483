/** Gathers commands, and submits them together: at the end of the task, or sooner when they are many or long. */
import { OpError } from '@visionops/core';
import { type Chunk, type DeviceBuffer, roundUp, USAGE } from './pool.js';
import { allOf, judged, Verdict } from './verdict.js';

/** Multiply-adds in one submission: a fraction of a second on the slowest GPUs, well short of any watchdog. */
export const WORK_PER_SUBMISSION: number = 2 ** 32;

const UNIFORM_BYTES = 1 << 16;

/** What a command records into. */
export interface Recorder {
  /** Ends the compute pass, if one is open. */
  encoder(): GPUCommandEncoder;
  pass(): GPUComputePassEncoder;
}

export interface Command {
  readonly reads: readonly DeviceBuffer[];
  /** Those that keep some of their values are among `reads` too. */
  readonly writes: readonly DeviceBuffer[];
  readonly work?: number;
  readonly uniforms?: Uint32Array;
  /** On something else that the command needs. */
  readonly cause?: Verdict;
  record(recorder: Recorder, uniforms: GPUBufferBinding): void;
}

/** One fault spoils a whole submission, so its commands share a verdict. */
class Batch {
  readonly steps: ((recorder: Recorder) => void)[] = [];
  readonly chunks = new Set<Chunk>();
  readonly retired: Chunk[] = [];
  uniformBytes = 0;
  work = 0;
  judge!: (fault: Promise<OpError | undefined> | undefined) => void;
  readonly verdict: Verdict = new Verdict([
    new Promise((resolve) => {
      this.judge = resolve;
    }),
  ]);
}

/** A buffer that could not be made would spoil a whole submission, so work on a large new one goes alone. */
function mayBeMissing({ gpu, verdict }: Chunk): boolean {
  return verdict?.state === 'failed' || (verdict?.state === 'pending' && gpu.size >= 2 ** 20);
}

function refusal({ message }: Error): OpError {
  return new OpError('INVALID_ARGUMENT', `WebGPU refused a command: ${message}`);
}

export class Queue {
  readonly #device: GPUDevice;
  readonly uniforms: Chunk;
  readonly #uniformValues = new Uint32Array(UNIFORM_BYTES / 4);
  #batch: Batch | undefined;
  #unreported: Verdict | undefined;

  constructor(device: GPUDevice) {
    this.#device = device;
    const [gpu, verdict] = judged(device, () =>
      device.createBuffer({ size: UNIFORM_BYTES, usage: USAGE.uniform }),
    );
    this.uniforms = { gpu, verdict };
  }

  add({ reads, writes, work = 0, uniforms, cause, record }: Command): void {
    const slot = roundUp(uniforms?.byteLength ?? 4, this.#device.limits.minUniformBufferOffsetAlignment);
    const all = [...reads, ...writes];
    const alone = all.some(({ chunk }) => mayBeMissing(chunk));
    if (alone) this.submit();
    if (
      this.#batch &&
      (this.#batch.uniformBytes + slot > UNIFORM_BYTES || this.#batch.work + work > WORK_PER_SUBMISSION)
    )
      this.submit();
    if (!this.#batch) {
      this.#batch = new Batch();
      queueMicrotask(() => this.submit());
    }
    const batch = this.#batch;
    const binding = { buffer: this.uniforms.gpu, offset: batch.uniformBytes, size: slot };
    if (uniforms) this.#uniformValues.set(uniforms, binding.offset / 4);
    batch.uniformBytes += slot;
    batch.work += work;
    batch.steps.push((recorder) => record(recorder, binding));

    const verdict = allOf([...reads.map((buffer) => buffer.verdict), cause, batch.verdict]);
    for (const buffer of writes) buffer.verdict = verdict;
    for (const { chunk } of all) batch.chunks.add(chunk);
    // Whatever its other user submits next must come after this.
    if (alone || all.some(({ shared }) => shared)) this.submit();
  }

  /** `data` has a multiple of 4 bytes. */
  upload(buffer: DeviceBuffer, data: Uint8Array): void {
    const { chunk } = buffer;
    // An upload goes straight to the GPU's queue, where it would overtake the batch.
    if (this.#batch?.chunks.has(chunk)) this.submit();
    const [, verdict] = judged(this.#device, () =>
      this.#device.queue.writeBuffer(chunk.gpu, 0, data as Uint8Array<ArrayBuffer>),
    );
    buffer.verdict = allOf([chunk.verdict, verdict]);
    this.#unreported = allOf([this.#unreported, buffer.verdict]);
  }

  retire(chunk: Chunk): void {
    if (this.#batch?.chunks.has(chunk)) this.#batch.retired.push(chunk);
    else chunk.gpu.destroy();
  }

  submit(): void {
    const batch = this.#batch;
    if (!batch) return;
    this.#batch = undefined;
    // This may run in a microtask, with no caller to throw to, so an exception spoils the batch too.
    const [sending, verdict] = judged(this.#device, async () => this.#send(batch));
    const sent = new Verdict([sending.then(() => undefined, refusal)]);
    // A buffer that could not be made is the cause of the validation error that follows.
    const creations = [this.uniforms, ...batch.chunks].map((chunk) => chunk.verdict);
    batch.judge(allOf([...creations, sent, verdict])?.fault);
    this.#unreported = allOf([this.#unreported, batch.verdict]);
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
      pass: () => (pass ??= encoder.beginComputePass()),
    };
    for (const step of steps) step(recorder);
    queue.writeBuffer(this.uniforms.gpu, 0, this.#uniformValues, 0, uniformBytes / 4);
    queue.submit([recorder.encoder().finish()]);
  }

  /** On all work since this was last asked for. */
  takeVerdict(): Verdict | undefined {
    this.submit();
    const verdict = this.#unreported;
    this.#unreported = undefined;
    return verdict;
  }

  close(): void {
    this.uniforms.gpu.destroy();
  }
}
