import { createDevice, type Device } from '@visionops/core';
import { webgpu } from '@visionops/webgpu';
import { test as base, expect, onTestFinished } from 'vitest';
import { expectResults } from '../../../tools/conformance/src/compare.js';
import { type Call, execute, onReference } from '../../../tools/conformance/src/execute.js';
import { countOf, generate } from '../../../tools/conformance/src/host.js';
import { findGpu } from '../dist/runtime/gpu-node.js';

/** Why WebGPU cannot run here, if so. */
export const unavailable = await createDevice(webgpu()).then(
  (device) => device.close(),
  (error) => {
    if (process.env.CI === 'true' || error.code !== 'BACKEND_UNAVAILABLE') throw error;
    return error.message as string;
  },
);

/** By default the least that WebGPU promises: default limits, and no `shader-f16`. */
export async function plainGpuDevice(descriptor?: GPUDeviceDescriptor) {
  const adapter = await (await findGpu()).requestAdapter();
  if (!adapter) throw new Error('WebGPU found no adapter');
  return adapter.requestDevice(descriptor);
}

/** Gives each test a plain GPUDevice of its own, and a device on it. */
export const test = base.extend<{ gpu: GPUDevice; device: Device }>({
  async gpu({ skip }, use) {
    if (unavailable) skip(unavailable);
    const gpu = await plainGpuDevice();
    const uncaptured: string[] = [];
    gpu.addEventListener('uncapturederror', ({ error }) => uncaptured.push(error.message));
    await use(gpu);
    gpu.destroy();
    if (uncaptured.length > 0) throw new Error(`errors reached the console: ${uncaptured}`);
  },
  async device({ gpu }, use) {
    const device = await createDevice(webgpu({ device: gpu }));
    await use(device);
    await device.close();
  },
});

export function filled(device: Device, shape: number[], value = 1) {
  return device.tensor(new Float32Array(countOf(shape)).fill(value), shape);
}

export function waves(...shape: number[]) {
  return generate({ shape, dtype: 'float32' }, Math.sin);
}

export async function expectAsReference(device: Device, call: Call) {
  expectResults(call.name, await execute(device, call), await onReference(call));
}

/** Until the test ends, has `replacement` stand between `owner[name]` and its callers. */
export function intercept(owner, name: string, replacement: (original, ...args) => unknown) {
  const original = owner[name];
  owner[name] = function (...args) {
    return replacement(original.bind(this), ...args);
  };
  onTestFinished(() => {
    owner[name] = original;
  });
}

/** The arguments of each call of `owner[name]` from now on. */
export function callsOf(owner, name: string) {
  const calls: unknown[][] = [];
  intercept(owner, name, (original, ...args) => {
    calls.push(args);
    return original(...args);
  });
  return calls;
}

export function passPrototype(gpu: GPUDevice) {
  return Object.getPrototypeOf(gpu.createCommandEncoder().beginComputePass());
}

/** The workgroups of each dispatch from now on. With `skip`, they do not run. */
export function dispatchesOn(gpu: GPUDevice, { skip = false } = {}) {
  const workgroups: number[] = [];
  intercept(passPrototype(gpu), 'dispatchWorkgroups', (dispatch, columns, rows) => {
    workgroups.push(columns * rows);
    if (!skip) dispatch(columns, rows);
  });
  return workgroups;
}

export function coded(code: string, message: RegExp) {
  return { name: 'OpError', code, message: expect.stringMatching(message) };
}

export function thrownBy(body: () => unknown) {
  try {
    body();
  } catch (error) {
    return error;
  }
}
