import { type BackendPlugin, OpError } from '@visionops/core';
import { asCaller, oneOf, optional, parseOptions, refuseOption } from '@visionops/core/operator';
import type { Backend } from '@visionops/core/plugin';
import { findGpu, NO_ADAPTER_REMEDY, paced } from '#gpu';
import { BACKEND_NAME } from './backend.js';

// These merge with the full types, from TypeScript's DOM library or from @webgpu/types. Those two conflict, so
// the published declarations bring neither.
declare global {
  interface GPUDevice {
    label: string;
  }
  interface GPUBuffer {
    label: string;
  }
}

/** The options of `webgpu`. */
export interface WebGpuOptions {
  /** A device to share with other code. It stays yours: `close()` does not destroy it. */
  readonly device?: GPUDevice | undefined;
  /** Which adapter to ask for; `'high-performance'` by default. Not with `device`. */
  readonly powerPreference?: 'high-performance' | 'low-power' | undefined;
}

/** Used where the adapter has them. */
const FEATURES: readonly GPUFeatureName[] = ['shader-f16', 'timestamp-query'];

function parseDevice(value: unknown, name: string): GPUDevice {
  const device = value as GPUDevice | null;
  return typeof device?.createComputePipeline === 'function'
    ? device
    : refuseOption(name, 'a GPUDevice', value);
}

async function requestDevice(powerPreference: GPUPowerPreference): Promise<GPUDevice> {
  const gpu = await findGpu();
  const adapter = await paced(() => gpu.requestAdapter({ powerPreference }));
  if (!adapter) throw new Error(`WebGPU found no adapter. ${NO_ADAPTER_REMEDY}`);
  const { maxStorageBufferBindingSize, maxBufferSize } = adapter.limits;
  return paced(() =>
    adapter.requestDevice({
      requiredLimits: { maxStorageBufferBindingSize, maxBufferSize },
      requiredFeatures: FEATURES.filter((feature) => adapter.features.has(feature)),
    }),
  );
}

export function pluginWith(
  open: (device: GPUDevice, ownsDevice: boolean) => Backend,
  options: WebGpuOptions | undefined,
): BackendPlugin {
  const schema = {
    device: optional(parseDevice),
    powerPreference: optional(oneOf('high-performance', 'low-power')),
  };
  const { device, powerPreference } = asCaller('webgpu', () => parseOptions(schema, options));
  if (device && powerPreference)
    throw new OpError('INVALID_OPTION', 'webgpu: give device or powerPreference, not both');
  return {
    abi: 1,
    name: BACKEND_NAME,
    start: async () => open(device ?? (await requestDevice(powerPreference ?? 'high-performance')), !device),
  };
}
