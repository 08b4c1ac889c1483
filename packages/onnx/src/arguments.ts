/** Holds a caller's tensors to what the model takes. */
import { type Device, type ErrorCode, OpError, type Tensor } from '@visionops/core';
import { expectTensor, nearestName, refuse } from '@visionops/core/recording';
import { quoted } from './errors.js';
import type { Slot } from './graph/link.js';
import type { ValueSpec } from './graph/specs.js';

function describeSpec({ dtype, shape, anyShape }: ValueSpec): string {
  return anyShape ? `${dtype} of any shape` : `${dtype} [${shape.map((size) => size ?? '?').join(', ')}]`;
}

function entriesOf(name: string, given: unknown): Map<string, unknown> {
  if (Object.prototype.toString.call(given) !== '[object Object]')
    refuse('INVALID_ARGUMENT', name, 'an object of tensors by name', given);
  return new Map(Object.entries(given as object).filter(([, value]) => value !== undefined));
}

function mismatchOf(tensor: Tensor, { dtype, shape, anyShape }: ValueSpec): ErrorCode | undefined {
  if (tensor.dtype !== dtype) return 'DTYPE_MISMATCH';
  const fits =
    shape.length === tensor.shape.length &&
    shape.every((size, axis) => size === null || size === tensor.shape[axis]);
  return fits || anyShape ? undefined : 'SHAPE_MISMATCH';
}

/** The tensors for the inputs that the graph uses, in the graph's order. */
export function checkInputs(
  device: Device,
  slots: readonly Slot[],
  specs: Readonly<Record<string, ValueSpec>>,
  inputs: unknown,
): Map<Slot, Tensor> {
  const refuseInputs = (code: ErrorCode, fault: string): never => {
    const takes = Object.entries(specs).map(([name, spec]) => `${quoted(name)}: ${describeSpec(spec)}`);
    throw new OpError(code, `${fault}; the model takes { ${takes.join(', ')} }`);
  };
  const given = entriesOf('inputs', inputs);
  for (const name of given.keys())
    if (!slots.some((slot) => slot.name === name))
      refuseInputs('INVALID_ARGUMENT', `there is no input ${quoted(name)}`);
  const tensors = new Map<Slot, Tensor>();
  for (const slot of slots.filter(({ isUsed }) => isUsed)) {
    const name = `input ${quoted(slot.name)}`;
    const tensor = given.get(slot.name) ?? refuseInputs('INVALID_ARGUMENT', `${name} is missing`);
    expectTensor(name, tensor);
    if (tensor.device !== device) refuseDevice(name);
    const code = mismatchOf(tensor, specs[slot.name]);
    if (code) refuseInputs(code, `${name} is ${describeSpec(tensor)}`);
    tensors.set(slot, tensor);
  }
  return tensors;
}

function refuseDevice(name: string): never {
  throw new OpError(
    'DEVICE_MISMATCH',
    `${name} is on another device than the model; move it with tensor.to(device)`,
  );
}

export function checkWeights(own: ReadonlyMap<Slot, Tensor>, weights: unknown): Map<Slot, Tensor> {
  const slots = new Map(Array.from(own.keys(), (slot) => [slot.name, slot]));
  const tensors = new Map<Slot, Tensor>();
  for (const [key, tensor] of entriesOf('weights', weights)) {
    const slot = slots.get(key);
    if (!slot) {
      const nearest = nearestName(key, [...slots.keys()]);
      const hint = nearest ? `did you mean ${quoted(nearest)}?` : 'model.weights has their names';
      throw new OpError('INVALID_ARGUMENT', `there is no weight ${quoted(key)}; ${hint}`);
    }
    const name = `weight ${quoted(key)}`;
    const weight = own.get(slot) as Tensor;
    expectTensor(name, tensor);
    if (tensor.device !== weight.device) refuseDevice(name);
    const code = mismatchOf(tensor, weight);
    if (code) throw new OpError(code, `${name} must be ${describeSpec(weight)}, got ${describeSpec(tensor)}`);
    tensors.set(slot, tensor);
  }
  return tensors;
}
