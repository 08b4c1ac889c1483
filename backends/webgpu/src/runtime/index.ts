import type { BackendPlugin } from '@visionops/core';
import { WebGpuBackend } from './backend.js';
import { pluginWith, type WebGpuOptions } from './plugin.js';

export { fromGpuBuffer, gpuBufferOf, gpuDeviceOf } from './interop.js';
export type { WebGpuOptions };

/** The WebGPU backend with no kernels, for small bundles. Add those that you use with `device.register`. */
export function webgpu(options?: WebGpuOptions): BackendPlugin {
  return pluginWith((device, ownsDevice) => new WebGpuBackend(device, ownsDevice), options);
}
