/** A call on its way from an operator to a device. */
import type { Tensor } from '../contract/device.js';
import type { AnyOperator } from './definition.js';

/** Where one result goes: into `target`, or into a new tensor when there is none. */
export interface Request {
  readonly target?: Tensor;
  readonly accumulate: boolean;
}

/** An operator call with its options parsed. */
export interface Call {
  readonly operator: Pick<AnyOperator, 'id' | 'name' | 'inputs' | 'gradient'>;
  readonly inputs: Readonly<Record<string, Tensor>>;
  readonly settings: unknown;
  /** The results to compute; all of them, into new tensors, when absent. */
  readonly requests?: Readonly<Record<string, Request>> | undefined;
}

/** Sees everything that makes one tensor of another on a device. */
export interface Recorder {
  /** Takes the place of the device: it gives the call's results, which `runCall` computes. */
  call(call: Call): Record<string, Tensor>;
  /** Hears of each `tensor.reshape`. */
  reshaped(tensor: Tensor, view: Tensor): void;
}
