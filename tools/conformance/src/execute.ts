import { createDevice, type Device, type Tensor } from '@visionops/core';
import { ensure, expectSameBits } from './compare.js';
import { type HostTensor, type HostTensors, mapValues, poison } from './host.js';
import {
  argumentsOf,
  backwardOf,
  type FunctionName,
  invoke,
  type Options,
  outputSpecs,
} from './operators.js';

/** Where a gradient goes: a new tensor, one filled with NaN, or on top of the given values. */
export type Target = 'new' | 'write' | { readonly add: HostTensor };

/** One call of a public function, as plain data. */
export interface Call {
  readonly name: FunctionName;
  readonly inputs: HostTensors;
  readonly options: Options;
  readonly want?: Readonly<Record<string, Target>>;
}

const SENTINEL = poison({ shape: [24], dtype: 'float32' });

export function upload(device: Device, { data, shape, dtype }: HostTensor): Tensor {
  return device.tensor(data, shape, dtype);
}

export async function download(tensor: Tensor): Promise<HostTensor> {
  return { shape: tensor.shape, dtype: tensor.dtype, data: await tensor.read() };
}

/** The backward call of `forward`. `known` holds dy, and the forward's results where they are needed. */
export function backwardCall(forward: Call, known: HostTensors, want: Record<string, Target>): Call {
  const name = backwardOf(forward.name);
  const keys = [...argumentsOf(name), 'mask'].filter((key) => key !== 'y' || forward.options.activation);
  const all = Object.entries({ ...forward.inputs, ...known });
  const inputs = Object.fromEntries(all.filter(([key]) => keys.includes(key)));
  const inputShape = name.startsWith('roi') ? forward.inputs.x.shape : undefined;
  return { name, inputs, options: { ...forward.options, inputShape }, want };
}

/**
 * Runs a call in hostile memory: pooled buffers hold NaN, and each tensor has a sentinel for a neighbour.
 * Throws if an input or a sentinel changed.
 */
export async function execute(device: Device, { name, inputs, options, want }: Call): Promise<HostTensors> {
  const specs = outputSpecs(name, inputs, options);
  const keys = Object.keys(want ?? specs);
  const { tensors, sentinels, results } = device.scope(() => {
    const sentinels = [upload(device, SENTINEL)];
    const place = (values: HostTensor): Tensor => {
      const tensor = upload(device, values);
      sentinels.push(upload(device, SENTINEL));
      return tensor;
    };
    const tensors = mapValues(inputs, place);
    const request = (target: Target, key: string): unknown => {
      if (target === 'new') return target;
      return target === 'write' ? { write: place(poison(specs[key])) } : { add: place(target.add) };
    };
    const requests = want && mapValues(want, request);
    for (const dirty of keys.map((key) => place(poison(specs[key])))) dirty.dispose();
    return { tensors, sentinels, results: invoke(name, tensors, options, requests) };
  });
  try {
    ensure(`${Object.keys(results)}` === `${keys}`, `${name} gave ${Object.keys(results)}, expected ${keys}`);
    const values: Record<string, HostTensor> = {};
    for (const key of keys) values[key] = await download(results[key]);
    for (const key in inputs)
      expectSameBits(`${name}'s input ${key}`, await download(tensors[key]), inputs[key]);
    for (const sentinel of await Promise.all(sentinels.map(download))) {
      expectSameBits(`a sentinel beside ${name}'s tensors`, sentinel, SENTINEL);
    }
    return values;
  } finally {
    for (const tensor of [...Object.values(tensors), ...sentinels, ...Object.values(results)])
      tensor.dispose();
    // A fault belongs to this call, and must not surface in the next one.
    await device.idle();
  }
}

/** Gives what `compute` gives, or once gave for an equal `call`. That is plain data, and decides the results. */
export type ResultCache = (call: object, compute: () => Promise<HostTensors>) => Promise<HostTensors>;

let referenceCache: ResultCache = (_call, compute) => compute();
let referenceDevice: Promise<Device> | undefined;

export function cacheReference(cache: ResultCache): void {
  referenceCache = cache;
}

export function onReference(call: Call): Promise<HostTensors> {
  return referenceCache(call, async () => {
    referenceDevice ??= createDevice();
    return execute(await referenceDevice, call);
  });
}
