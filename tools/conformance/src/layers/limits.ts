/** What a backend that computes as WebGPU does is not asked. */
import type { DType } from '@visionops/core';
import type { Sampling } from '../checks/check.js';
import { generate, type HostTensor, mapValues } from '../host.js';
import type { LayerCall } from './call.js';
import type { Family } from './family.js';

const LEAST_NORMAL = 2 ** -126;

/** Every backend with the primitives has int64, which indices are. */
export function hasDType({ only32Bits, noFloat64 }: Sampling, dtype: DType): boolean {
  return dtype !== 'float64' || !(only32Bits || noFloat64);
}

/** An int32 is pooled as a float64. */
export function canRun({ name, tensors, options }: LayerCall, sampling: Sampling): boolean {
  const dtypes = Object.values(tensors).map(({ dtype }) => dtype);
  if (!sampling.only32Bits) return hasDType(sampling, dtypes[0]);
  return ![...dtypes, options.dtype].includes('float64') && !(/maxPool/i.test(name) && dtypes[0] === 'int32');
}

function withoutSubnormals(tensor: HostTensor): HostTensor {
  const { data } = tensor;
  if (!(data instanceof Float32Array)) return tensor;
  return generate(tensor, (i) => (Math.abs(data[i]) < LEAST_NORMAL ? 0 : data[i]));
}

/** A function that only compares, chooses or moves must keep subnormals everywhere. */
export function withinRange(call: LayerCall, { accuracy }: Family, { only32Bits }: Sampling): LayerCall {
  if (!only32Bits || accuracy === 'exact') return call;
  return { ...call, tensors: mapValues(call.tensors, withoutSubnormals) };
}
