/// <reference lib="esnext.disposable" preserve="true" />
import type { ArrayOf, DType, NativeFloat16Array, TensorData } from '../values/dtype.js';
import type { Shape } from '../values/shape.js';
import type { Kernel } from './backend.js';

/** A handle on values that live on a device. */
export interface Tensor<D extends DType = DType> extends Disposable {
  /** Sizes, outermost first. */
  readonly shape: Shape;
  /** The element type. */
  readonly dtype: D;
  /** Where the values live. */
  readonly device: Device;
  /** The values as of this call, in a new array or in `into`. Rejects if the work that made them failed. */
  read(into?: ArrayOf<D>): Promise<ArrayOf<D>>;
  /** Replaces every value with a copy of `data`. Calls made earlier still see the old values. */
  write(data: TensorData<D>): void;
  /** A second handle on the same storage, to be disposed on its own. One size may be -1, for "the rest". */
  reshape(shape: Shape): Tensor<D>;
  /** A copy on `device`, which may be this tensor's own. */
  to(device: Device): Promise<Tensor<D>>;
  /** Releases this handle. Idempotent, and safe while work is queued. */
  dispose(): void;
}

/** What a device holds. */
export interface MemoryInfo {
  /** Handles not yet disposed. */
  tensors: number;
  /** The bytes of their values. */
  liveBytes: number;
  /** Bytes that were freed, and are kept for reuse. */
  cachedBytes: number;
  /** The most held at once: tensors, packed weights and scratch. */
  peakBytes: number;
}

/** A plugin that `createDevice` tried, and that did not start. */
export interface PassedOver {
  /** The plugin's name. */
  readonly backend: string;
  /** Why, and often the remedy. */
  readonly reason: string;
}

/** `T`, unless it is a promise. */
export type NotPromise<T> = T extends PromiseLike<unknown> ? never : T;

/** A backend's memory and its in-order queue of work. */
export interface Device {
  /** The backend's name, such as `'reference'` or `'cpu-native'`. */
  readonly backend: string;
  /** Facts about the backend, such as cpu-native's `isa` and `threads`. */
  readonly info: Readonly<Record<string, string | number>>;
  /** The plugins that stood before this one in `createDevice`'s list, each with the reason why it did not start. */
  readonly passedOver: readonly PassedOver[];
  /** Copies `data` to the device. A typed array gives the dtype, and a plain array is float32. */
  tensor(data: Float32Array | readonly number[], shape: Shape): Tensor<'float32'>;
  tensor(data: Float64Array, shape: Shape): Tensor<'float64'>;
  tensor(data: NativeFloat16Array, shape: Shape): Tensor<'float16'>;
  tensor(data: Int8Array, shape: Shape): Tensor<'int8'>;
  tensor(data: Uint8Array, shape: Shape): Tensor<'uint8'>;
  tensor(data: Int32Array, shape: Shape): Tensor<'int32'>;
  tensor(data: BigInt64Array, shape: Shape): Tensor<'int64'>;
  /** Copies `data` to the device as `dtype`. A plain array holds values; a `Uint16Array`, float16 bits. `'bool'` is 0 or 1. */
  tensor<D extends DType = 'float32'>(data: TensorData<NoInfer<D>>, shape: Shape, dtype?: D): Tensor<D>;
  /** A tensor of zeros, float32 by default. */
  zeros<D extends DType = 'float32'>(shape: Shape, dtype?: D): Tensor<NoInfer<D>>;
  /** Adds kernels. The latest registration is tried first, and the backend's own kernels last. */
  register(...kernels: Kernel[]): void;
  /**
   * Runs `body` and disposes the tensors that it made on this device, except those that it returns,
   * directly or inside arrays, plain objects and functions' properties. A throw disposes them all.
   * `body` must be synchronous.
   */
  scope<T>(body: () => NotPromise<T>): T;
  /** Resolves when all queued work has run. Rejects if any has failed since the last `idle()`. */
  idle(): Promise<void>;
  /** What the device holds now. */
  memory(): MemoryInfo;
  /** Finishes queued work and releases everything. Idempotent. A script exits without it too. */
  close(): Promise<void>;
}
