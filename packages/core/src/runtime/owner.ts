/** What tensors and calls need of the device that they belong to. */
import type { Backend } from '../contract/backend.js';
import type { Device, Tensor } from '../contract/device.js';
import type { Call, Recorder } from '../operator/request.js';
import type { DType } from '../values/dtype.js';
import type { Shape } from '../values/shape.js';

/** Registered, so that two copies of core recognise each other's devices. */
export const DISPATCH: unique symbol = Symbol.for('visionops.dispatch');

/** A backend buffer, shared by a tensor and its reshapes. */
export interface Storage {
  readonly buffer: unknown;
  readonly bytes: number;
  handles: number;
  /** Counts the writes to the buffer. */
  version: number;
}

/** Makes tensors, and counts their handles. */
export interface Store {
  /** A tensor on a new buffer, which `fill` may initialise. */
  create<D extends DType>(shape: Shape, dtype: D, fill?: (buffer: unknown) => void): Tensor<D>;
  /** The first tensor on a buffer. */
  adopt<D extends DType>(buffer: unknown, shape: Shape, dtype: D): Tensor<D>;
  /** One more handle on a storage. */
  share<D extends DType>(storage: Storage, shape: Shape, dtype: D): Tensor<D>;
  release(tensor: Tensor, storage: Storage): void;
  leaveScope(tensor: Tensor): void;
}

export interface Owner extends Device {
  readonly driver: Backend;
  readonly store: Store;
  readonly closed: boolean;
  /** Set while a tape records. */
  recorder: Recorder | undefined;
  [DISPATCH](call: Call): Record<string, Tensor>;
}
