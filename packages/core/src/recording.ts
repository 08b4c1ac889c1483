/**
 * Internal to visionops' own packages, and outside the compatibility promise. What a tape needs beyond the
 * public API: to see calls, keep their tensors, notice writes and make calls.
 */
import type { DeviceHandle } from './device.js';
import type { Call as CheckedCall } from './dispatch.js';
import { OpError } from './errors.js';
import { checkTensor, parseWant as parseRequests } from './operator/call.js';
import type { AnyOperator } from './operator/definition.js';
import { DISPATCH, storageOf, type TensorHandle } from './tensor.js';
import type { Device, Tensor } from './types.js';

export { refuse } from './errors.js';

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

/** Checks the form of a `want`, and drops its absent keys. */
export const parseWant: (want: unknown) => Record<string, Request> = parseRequests;

/** Runs the synchronous `body` with `recorder`, or with none, in place of the device's present one. */
export function withRecorder<T>(device: Device, recorder: Recorder | undefined, body: () => T): T {
  const handle = device as DeviceHandle;
  const outer = handle.recorder;
  handle.recorder = recorder;
  try {
    return body();
  } finally {
    handle.recorder = outer;
  }
}

/** Whether the device has a recorder now. */
export function isRecording(device: Device): boolean {
  return (device as DeviceHandle).recorder !== undefined;
}

/** Checks a call's tensors and enqueues it, unseen by any recorder. */
export function runCall(device: Device, call: Call): Record<string, Tensor> {
  return withRecorder(device, undefined, () => (device as DeviceHandle)[DISPATCH](call as CheckedCall));
}

/** Refuses anything but a usable tensor, which must be on `device` if that is given. */
export function expectTensor(name: string, value: unknown, device?: Device): asserts value is Tensor {
  const tensor = checkTensor(name, value);
  storageOf(name, tensor);
  if (!device || tensor.device === device) return;
  const where = `another device (${tensor.device.backend}) than the first input (${device.backend})`;
  throw new OpError('DEVICE_MISMATCH', `${name} is on ${where}; move it with tensor.to(device)`);
}

/** A second handle on a tensor's storage, which belongs to no scope. */
export function hold(tensor: Tensor): Tensor {
  const held = tensor.reshape(tensor.shape) as TensorHandle;
  held.device.store.leaveScope(held);
  return held;
}

/** A number that changes with every write to a tensor's storage, through any handle. */
export function versionOf(tensor: Tensor): number {
  return storageOf('the tensor', tensor as TensorHandle).version;
}

/** Enqueues a copy of `source`, which has the target's device, dtype and size, or else of zeros. */
export function overwrite(target: Tensor, source?: Tensor): void {
  const { driver } = target.device as DeviceHandle;
  const storage = storageOf('the target', target as TensorHandle);
  if (source) driver.copy(storageOf('the source', source as TensorHandle).buffer, storage.buffer);
  else driver.clear(storage.buffer);
  storage.version++;
}
