/** The contract between core and a backend. `Buffer` is whatever a backend uses to name its memory. */
import type { TensorSpec } from '../values/shape.js';

/** What `createDevice` takes. */
export interface BackendPlugin {
  /** The version of this contract. Write it as a literal, so that it records what the plugin was built for. */
  readonly abi: 1;
  /** Becomes `device.backend`. */
  readonly name: string;
  /** Opens the device, or throws an error that gives the reason and the remedy. */
  start(): Backend | Promise<Backend>;
}

/**
 * One device with one in-order queue: every method but `memory` takes effect after all earlier calls and
 * kernel runs. Methods report faults as OpErrors, and later faults reject `read` and `fence`.
 */
export interface Backend<Buffer = unknown> {
  /** Facts for people to read, such as the instruction set or the adapter. Becomes `device.info`. */
  readonly info?: Readonly<Record<string, string | number>>;
  /** The backend's own kernel for an operator, if it has one. Kernels from `device.register` come first. */
  kernelFor(operator: OperatorIdentity): Kernel<unknown, Buffer> | undefined;
  /** A buffer with arbitrary contents. `bytes` may be 0. */
  alloc(bytes: number): Buffer;
  /** Gives a buffer back. Work already queued may still use it. */
  free(buffer: Buffer): void;
  /** Replaces the whole buffer. `data` is the caller's own memory: copy it before returning. */
  write(buffer: Buffer, data: Uint8Array): void;
  /** Copies the whole buffer, as it is at this point of the queue. */
  read(buffer: Buffer, into: Uint8Array): Promise<void>;
  /** As `read`, for a backend whose values arrive in new memory anyway. That becomes the caller's array. */
  readNew?(buffer: Buffer): Promise<ArrayBuffer>;
  /** Copies between two buffers of one size. */
  copy(from: Buffer, to: Buffer): void;
  /** Fills a buffer with zero bytes. */
  clear(buffer: Buffer): void;
  /** Settles when all earlier work has run. */
  fence(): Promise<void>;
  /** Bytes kept for reuse now, and the most that tensors, packed weights and scratch have taken at once. */
  memory(): { cachedBytes: number; peakBytes: number };
  /** Finishes queued work, then releases everything, buffers included. No call follows it. */
  close(): Promise<void>;
  /**
   * For `fromPixels`: a new buffer with the RGBA bytes of a region of a browser's image, canvas, video or VideoFrame,
   * in rows that lie `rowBytes` apart, a multiple of 256. Without it, they come through the host.
   */
  importImage?(image: object, region: ImageRegion, rowBytes: number): Buffer;
  /** For `compile`. Without it, images stay in the layout that their calls name. */
  readonly images?: ImagePreference;
  /** For `compile`: many calls as one enqueue. Without it, or if it gives nothing, they are enqueued in turn. */
  planSequence?(sequence: Sequence): Replay<Buffer> | undefined;
  /** For `compile`'s `prepare`: does ahead what the first run of each planned sequence would wait for. */
  prepareSequences?(): Promise<void>;
}

/** A rectangle of whole pixels. */
export interface ImageRegion {
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
}

/** How a backend's kernels would rather have their images. */
export interface ImagePreference {
  /** The layout that they are fastest in. */
  readonly layout: 'NCHW' | 'NHWC';
  /** Whether its convolutions take x in another layout than their other images, for less than a copy costs. */
  readonly mixed?: boolean;
}

/** Planned calls on numbered buffers, named in the order of their specs. Several calls may each write a part of one buffer. */
export interface Sequence {
  readonly steps: readonly {
    readonly run: Runner;
    readonly inputs: Readonly<Record<string, number>>;
    readonly outputs: Readonly<Record<string, number>>;
  }[];
  /** How many buffers each run is given. The temporaries' numbers follow theirs. */
  readonly given: number;
  /** Places in one arena, at multiples of 256 bytes. Those that are in use at the same time do not overlap. */
  readonly temporaries: readonly { readonly offset: number; readonly bytes: number }[];
  readonly arenaBytes: number;
}

/** A planned sequence. */
export interface Replay<Buffer = unknown> {
  /** Enqueues it. The function that it may return asks to stop early, which fails the buffers that it writes. */
  run(given: readonly Buffer[]): (() => void) | undefined;
  /** As `run`, and gives each step's milliseconds. */
  time?(given: readonly Buffer[]): Promise<number[]>;
}

/** What a backend may know of an operator. */
export interface OperatorIdentity {
  /** Such as `conv2d@1`. An option that older kernels would ignore dispatches under a new id. */
  readonly id: string;
}

/**
 * How a kernel sees a buffer. Only the primitives get `strides`: their element `[i, j]` lies at
 * `offset + i * strides[0] + j * strides[1]`, and an input's strides may be 0 or negative.
 */
export interface OperandSpec extends TensorSpec {
  readonly strides?: readonly number[];
  readonly offset?: number;
}

/** A result that a call asks for. */
export interface OutputSpec extends OperandSpec {
  /** Add to the buffer's values. Otherwise the buffer is dirty, and the kernel writes every element. */
  readonly accumulate: boolean;
}

/** The tensors of a call, by name: a list `xs` is `xs.0`, `xs.1`... Absent inputs and unwanted gradients have no key. */
export interface CallSpecs {
  readonly inputs: Readonly<Record<string, OperandSpec>>;
  readonly outputs: Readonly<Record<string, OutputSpec>>;
}

/** Enqueues one call. No output shares a buffer with another tensor of the call, and one is not empty. */
export type Runner<Buffer = unknown> = {
  // Declared as a method, so that a kernel for one kind of buffer counts as a `Kernel`.
  run(inputs: Readonly<Record<string, Buffer>>, outputs: Readonly<Record<string, Buffer>>): void;
}['run'];

/** One backend's implementation of one operator. */
export interface Kernel<Params = unknown, Buffer = unknown> {
  /** The operator's id. */
  readonly op: string;
  /** The name of the backend whose buffers it takes. */
  readonly backend: string;
  /** Does the work that depends on shapes alone, or declines with a reason. Core caches the runner. */
  plan(params: Params, specs: CallSpecs, backend: Backend<Buffer>): Runner<Buffer> | { declined: string };
}
