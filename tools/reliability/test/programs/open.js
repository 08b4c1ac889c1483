import { createRequire } from 'node:module';
import { NativeBackend } from '@visionops/addon/internal';
import { createDevice, reference } from '@visionops/core';

/** Enough for the addon of either native backend. */
export const SETTINGS = {
  instructionSet: '',
  threads: 3,
  memoryLimit: 1 << 28,
  guarded: true,
  ordinal: 0,
  tf32: false,
};

export const addonAt = (file) => createRequire(import.meta.url)(file);

/** `target` is a backend's name, or the file of an addon. */
export async function open(target, settings) {
  if (target.endsWith('.node')) {
    const start = () => new NativeBackend('addon', addonAt(target), { ...SETTINGS, ...settings });
    return createDevice({ abi: 1, name: 'addon', start });
  }
  if (target === 'reference') return createDevice(reference());
  const { cpuNative, cuda, wasm, webgpu } = await import(`@visionops/${target}`);
  return createDevice(cpuNative?.({ threads: 3 }) ?? wasm?.({ threads: 2 }) ?? (cuda ?? webgpu)());
}
