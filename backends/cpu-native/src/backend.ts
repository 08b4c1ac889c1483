import { loadInstalledAddon, NativeBackend } from '@visionops/addon/internal';
import { INSTALLATION } from './installation.js';

export const BACKEND_NAME = 'cpu-native';

/** See native/runtime/cpu_engine.cc. */
export interface Settings {
  /** Empty for the best that the CPU has. */
  readonly instructionSet: string;
  readonly threads: number;
  readonly memoryLimit: number;
  readonly guarded: boolean;
  /** True by default. */
  readonly winograd?: boolean | undefined;
}

export function openBackend(settings: Settings): NativeBackend {
  return new NativeBackend(BACKEND_NAME, loadInstalledAddon(INSTALLATION), settings, {
    layout: 'NHWC',
    mixed: true,
  });
}
