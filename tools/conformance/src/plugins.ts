import { type BackendPlugin, reference } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { cuda } from '@visionops/cuda';
import { wasm } from '@visionops/wasm';
import { webgpu } from '@visionops/webgpu';

/** Every backend, by name. */
export const PLUGINS: Readonly<Record<string, () => BackendPlugin>> = {
  reference,
  'cpu-native': cpuNative,
  cuda,
  webgpu,
  wasm,
};
