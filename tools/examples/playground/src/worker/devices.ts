import { createDevice, type Device, OpError, reference } from '@visionops/core';
import { wasm } from '@visionops/wasm';
import { webgpu } from '@visionops/webgpu';

const PLUGINS = { webgpu, wasm, reference };

export type BackendName = keyof typeof PLUGINS;

/** What a backend computes on. */
export interface Status {
  readonly kind: 'gpu' | 'software' | 'cpu' | 'missing';
  /** The adapter's name, the instruction set and threads, or why there is no device. */
  readonly detail: string;
}

/** Not every browser marks these as fallback adapters. */
const SOFTWARE_ADAPTERS = /swiftshader|llvmpipe|lavapipe|basic render|\bwarp\b|software/i;

const starting = new Map<BackendName, Promise<Device>>();
const started = new Set<Device>();

export async function deviceFor(name: BackendName): Promise<Device> {
  const pending = starting.get(name) ?? createDevice(PLUGINS[name]());
  starting.set(name, pending);
  const device = await pending;
  started.add(device);
  return device;
}

function describe({ backend, info }: Device): Status {
  if (backend === 'reference') return { kind: 'cpu', detail: 'plain TypeScript, which is slow' };
  if (backend === 'wasm')
    return {
      kind: 'cpu',
      detail: `${info.isa}, ${info.threads} ${info.threads === 1 ? 'thread' : 'threads'}`,
    };
  const detail = String(info.adapter);
  return { kind: info.software || SOFTWARE_ADAPTERS.test(detail) ? 'software' : 'gpu', detail };
}

/** Starts the backend if need be. One that has been lost since is missing. */
export async function statusOf(name: BackendName): Promise<Status> {
  try {
    const device = await deviceFor(name);
    await device.idle().catch((error: unknown) => {
      if (error instanceof OpError && error.code === 'DEVICE_LOST') throw error;
    });
    return describe(device);
  } catch (error) {
    return { kind: 'missing', detail: (error as Error).message.replace(new RegExp(`^.*?${name}: `), '') };
  }
}

export function liveTensors(): number {
  return [...started].reduce((count, device) => count + device.memory().tensors, 0);
}
