import { createDevice, type Device, type Tensor } from '@visionops/core';
import type { TensorSpec } from '@visionops/core/operator';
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

/** Uploads values, with a sentinel for a neighbour. */
export type Place = (values: HostTensor) => Tensor;

/**
 * Runs `compute` on `inputs`, and reads its results. Each tensor has a sentinel for a neighbour, and it throws if
 * an input or a sentinel changed.
 */
export async function amongSentinels(
  device: Device,
  name: string,
  inputs: HostTensors,
  compute: (tensors: Record<string, Tensor>, place: Place) => Record<string, Tensor>,
): Promise<HostTensors> {
  const { tensors, sentinels, results } = device.scope(() => {
    const sentinels = [upload(device, SENTINEL)];
    const place: Place = (values) => {
      const tensor = upload(device, values);
      sentinels.push(upload(device, SENTINEL));
      return tensor;
    };
    const tensors = mapValues(inputs, place);
    return { tensors, sentinels, results: compute(tensors, place) };
  });
  try {
    const values: Record<string, HostTensor> = {};
    for (const key in results) values[key] = await download(results[key]);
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

/** Leaves NaN in the pooled buffers that tensors like these will get. */
export function poisonPool(place: Place, specs: readonly TensorSpec[]): void {
  for (const dirty of specs.map((spec) => place(poison(spec)))) dirty.dispose();
}

/** Runs a call in hostile memory: among sentinels, and with NaN in pooled buffers. */
export async function execute(device: Device, { name, inputs, options, want }: Call): Promise<HostTensors> {
  const specs = outputSpecs(name, inputs, options);
  const keys = Object.keys(want ?? specs);
  const results = await amongSentinels(device, name, inputs, (tensors, place) => {
    const request = (target: Target, key: string): unknown => {
      if (target === 'new') return target;
      return target === 'write' ? { write: place(poison(specs[key])) } : { add: place(target.add) };
    };
    const requests = want && mapValues(want, request);
    poisonPool(
      place,
      keys.map((key) => specs[key]),
    );
    return invoke(name, tensors, options, requests);
  });
  ensure(`${Object.keys(results)}` === `${keys}`, `${name} gave ${Object.keys(results)}, expected ${keys}`);
  return results;
}

/** Gives what `compute` gives, or once gave for an equal `call`. That is plain data, and decides the results. */
export type ResultCache = (call: object, compute: () => Promise<HostTensors>) => Promise<HostTensors>;

let referenceCache: ResultCache = (_call, compute) => compute();
let referenceDevice: Promise<Device> | undefined;

export function cacheReference(cache: ResultCache): void {
  referenceCache = cache;
}

/** What `run` gives for `call` on the reference backend. */
export function referenceResults<C extends object>(
  call: C,
  run: (device: Device, call: C) => Promise<HostTensors>,
): Promise<HostTensors> {
  return referenceCache(call, async () => {
    referenceDevice ??= createDevice();
    return run(await referenceDevice, call);
  });
}

export function onReference(call: Call): Promise<HostTensors> {
  return referenceResults(call, execute);
}
