/** Arrays to and from one of our devices. A page uses this too. */
import type { Device, Tensor } from '@visionops/core';
import type { Operands } from './contenders/calls.js';
import { type HostTensor, type HostTensors, mapValues } from './host-tensor.js';

export function describeDevice({ backend, info }: Device): string {
  return `visionops ${backend} (${info.isa ?? info.adapter}${info.software ? '; a SOFTWARE adapter, so these are not figures of a GPU' : ''})`;
}

export function upload(device: Device, tensors: HostTensors): Operands {
  return mapValues(tensors, ({ data, shape, dtype }) => device.tensor(data, shape, dtype)) as Operands;
}

export function disposeAll(tensors: Readonly<Record<string, Tensor>>): void {
  for (const tensor of Object.values(tensors)) tensor.dispose();
}

export async function download(
  tensors: Readonly<Record<string, Tensor>>,
  into?: HostTensors,
): Promise<HostTensors> {
  const reads = Object.entries(tensors).map(async ([name, tensor]): Promise<[string, HostTensor]> => {
    return [name, { data: await tensor.read(into?.[name].data), shape: tensor.shape, dtype: tensor.dtype }];
  });
  disposeAll(tensors);
  return Object.fromEntries(await Promise.all(reads));
}
