/**
 * Internal to visionops' own packages, and outside the compatibility promise. What a tape and a compiler
 * need beyond the public API: to see calls and their primitives, keep their tensors, notice writes and make calls.
 */
import type { Device, Tensor } from './contract/device.js';
import type { Call, Recorder } from './operator/request.js';
import { checkTensor } from './runtime/call.js';
import { DISPATCH, type Owner } from './runtime/owner.js';
import { storageOf } from './runtime/tensor.js';
import { OpError } from './values/errors.js';

export { type Expression, isCompound } from './expression/expression.js';
export { assemble } from './expression/program.js';
export { argumentsOf, isReduction, leavesOf, partsOf, rowScalarsOf } from './expression/walk.js';
export type { AnyOperator, KernelDefinition, Planner } from './operator/definition.js';
export { flattenLists, groupLists, listOf } from './operator/inputs.js';
export { nearestName } from './operator/options.js';
export type { Call, Recorder, Request } from './operator/request.js';
export { expectHeldBy } from './operator/specs.js';
export { COPY } from './primitives/copy.js';
export { FUSED_GEMM } from './primitives/gemm-fused.js';
export { derivedGradient } from './primitives/gradients/backward.js';
export { isWhole, nodesBehind, type Source } from './primitives/graph.js';
export { MAP, MAX_INSTRUCTIONS, MAX_OPERANDS, REDUCE } from './primitives/map.js';
export { parseWant } from './runtime/call.js';
export { nextTask } from './runtime/next-task.js';
export { identityOf, placeholder, plannerOf } from './runtime/tracing.js';
export { branchOf, flattenTree, isBranch, joinPath, mapTree } from './runtime/tree.js';
export { refuse } from './values/errors.js';
export { byteLength, MAX_SIZE } from './values/shape.js';

/** Runs the synchronous `body` with `recorder`, or with none, in place of the device's present one. */
export function withRecorder<T>(device: Device, recorder: Recorder | undefined, body: () => T): T {
  const handle = device as Owner;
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
  return (device as Owner).recorder !== undefined;
}

/** Checks a call's tensors and enqueues it, unseen by any recorder. */
export function runCall(device: Device, call: Call): Record<string, Tensor> {
  return withRecorder(device, undefined, () => (device as Owner)[DISPATCH](call));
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
  const held = tensor.reshape(tensor.shape);
  (held.device as Owner).store.leaveScope(held);
  return held;
}

/** A number that changes with every write to a tensor's storage, through any handle. */
export function versionOf(tensor: Tensor): number {
  return storageOf('the tensor', tensor).version;
}

/** Enqueues a copy of `source`, which has the target's device, dtype and size, or else of zeros. */
export function overwrite(target: Tensor, source?: Tensor): void {
  const { driver } = target.device as Owner;
  const storage = storageOf('the target', target);
  if (source) driver.copy(storageOf('the source', source).buffer, storage.buffer);
  else driver.clear(storage.buffer);
  storage.version++;
}
