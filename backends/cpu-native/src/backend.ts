import { buildCommand, loadAddon, NativeBackend } from '@visionops/addon/internal';

export const BACKEND_NAME = 'cpu-native';

/** See native/runtime/cpu_engine.cc. */
export interface Settings {
  /** Empty for the best that the CPU has. */
  readonly instructionSet: string;
  readonly threads: number;
  readonly memoryLimit: number;
  readonly guarded: boolean;
}

export function openBackend(settings: Settings): NativeBackend {
  const file = new URL('visionops.node', import.meta.url);
  const remedy = `Build it on this machine with \`${buildCommand(file, 'build')}\`, which needs a C++20 compiler`;
  return new NativeBackend(BACKEND_NAME, loadAddon(file, remedy), settings);
}
