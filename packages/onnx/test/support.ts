import { createDevice, type Device, fromFloat16, OpError, reference, type Tensor } from '@visionops/core';
import { type LoadOptions, loadOnnx, type OnnxModel } from '@visionops/onnx';
import { expect, onTestFinished } from 'vitest';
import { arrayOf, type Values } from './build.js';

export async function valuesOf(tensor: Tensor): Promise<number[]> {
  const data = await tensor.read();
  return Array.from(tensor.dtype === 'float16' ? fromFloat16(data as Uint16Array) : data, Number);
}

export function upload(device: Device, inputs: Record<string, Values>): Record<string, Tensor> {
  const entries = Object.entries(inputs);
  return Object.fromEntries(
    entries.map(([name, x]) => [name, device.tensor(arrayOf(x) as never, x.shape, x.dtype)]),
  );
}

export function dispose(tensors: Record<string, Tensor>): void {
  for (const tensor of Object.values(tensors)) tensor.dispose();
}

/** A model on a device of its own, which must be empty again when the test ends. It lists what the device does. */
export async function open(bytes: Uint8Array, options?: LoadOptions) {
  const log = { plans: [] as string[], kernels: [] as string[], reads: [] as number[] };
  const backend = await reference().start();
  const [kernelFor, read] = [backend.kernelFor.bind(backend), backend.read.bind(backend)];
  backend.kernelFor = (operator) => {
    const kernel = kernelFor(operator);
    const plan = (...request) => {
      const run = kernel.plan(...request);
      log.plans.push(operator.id);
      return (...buffers) => {
        log.kernels.push(operator.id);
        run(...buffers);
      };
    };
    return { ...kernel, plan };
  };
  backend.read = (buffer, into) => {
    log.reads.push(into.length);
    return read(buffer, into);
  };
  const device = await createDevice({ abi: 1, name: 'reference', start: () => backend });
  const model: OnnxModel = await loadOnnx(device, bytes, options);
  onTestFinished(() => {
    model.dispose();
    expect(device.memory().tensors).toBe(0);
  });

  /** The values of each output. The log is then that of this run. */
  const run = async (inputs: Record<string, Values> = {}): Promise<Record<string, number[]>> => {
    const tensors = upload(device, inputs);
    for (const list of Object.values(log)) list.length = 0;
    const outputs = await model.run(tensors).finally(() => dispose(tensors));
    const reads = log.reads.length;
    const entries = await Promise.all(
      Object.entries(outputs).map(async ([name, y]) => [name, await valuesOf(y)]),
    );
    log.reads.length = reads;
    dispose(outputs);
    return Object.fromEntries(entries);
  };
  return { device, model, run, log };
}

/** The code and message of the OpError that `call` throws or rejects with. */
export async function refusal(call: () => unknown): Promise<string> {
  try {
    await call();
  } catch (error) {
    if (error instanceof OpError) return `${error.code} ${error.message}`;
    throw error;
  }
  return 'accepted';
}

/** Why a file does not load. It must leave nothing on the device. */
export async function loadRefusal(bytes: Uint8Array, options?: LoadOptions): Promise<string> {
  const device = await createDevice();
  const found = await refusal(async () => (await loadOnnx(device, bytes, options)).dispose());
  expect(device.memory().tensors).toBe(0);
  return found;
}
