/** Runs one node's translator, on the host or on the device. */
import type { Tensor } from '@visionops/core';
import type { LinkedNode } from '../graph/link.js';
import { MAX_RANK, refuseSize } from '../limits.js';
import { checkElements, Node, type Translator } from '../operators/node.js';
import {
  ARRAY_TYPES,
  elementCount,
  HOST_ELEMENTS,
  type HostValue,
  isFloat,
  isOnHost,
  isSequence,
  type Operand,
  type Value,
} from '../values.js';
import type { Frame } from './frame.js';

function isSmall(value: Value | undefined): boolean {
  return !value || (!isSequence(value) && isOnHost(value) && value.data.length <= HOST_ELEMENTS);
}

/** A tensor of the reference backend, whose reads are complete when they return. */
function readAtOnce(tensor: Tensor): HostValue {
  const { dtype, shape } = tensor;
  const data = new ARRAY_TYPES[dtype](elementCount(shape));
  void tensor.read(data);
  return { dtype, shape, data };
}

/** The values of a node's outputs. Shape arithmetic takes the same translators as images do, on the host device. */
export function translate(
  frame: Frame,
  { proto, inputs: slots }: LinkedNode,
  translator: Translator,
  measured: readonly Operand[] = [],
): readonly Value[] {
  const { machine: setting, crops } = frame;
  const { host, device } = setting;
  const inputs = slots.map((slot) => slot && frame.get(slot));
  const runOn = (where: typeof device): readonly Value[] => {
    const result = translator.run(new Node(proto, inputs, setting, crops, where), measured);
    const values = isSequence(result as Value) ? (result as readonly Value[]) : [result as Operand];
    for (const value of values) {
      if (isSequence(value)) continue;
      if (value.shape.length > MAX_RANK) refuseSize(`the result has more than ${MAX_RANK} dimensions`);
      if (!inputs.includes(value)) checkElements(value.shape, setting.limits);
    }
    return values;
  };
  const valued = inputs.filter((_, index) => !translator.dtypeOnly?.includes(index));
  if (!translator.onHost || !valued.every(isSmall) || !measured.every(isSmall)) return runOn(device);

  const toHost = (value: Value): Value => {
    if (isSequence(value)) return value.map(toHost) as Operand[];
    return !isOnHost(value) && value.device === host ? readAtOnce(value) : value;
  };
  const results = host.scope(() => runOn(host).map(toHost));
  if (!setting.differentiable || !valued.some((value) => (value as HostValue | undefined)?.twin))
    return results;
  // What is made from a weight may be needed both as a setting and for a gradient.
  return runOn(device).map((twin, index) => {
    const value = results[index];
    if (isSequence(value) || isSequence(twin) || !isOnHost(value) || isOnHost(twin)) return twin;
    return isFloat(value.dtype) ? { ...value, twin } : value;
  });
}
