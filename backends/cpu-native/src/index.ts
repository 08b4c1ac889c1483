import { usableMemory } from '@visionops/addon/internal';
import type { BackendPlugin } from '@visionops/core';
import { asCaller, flag, integer, optional, parseOptions } from '@visionops/core/operator';
import { BACKEND_NAME, openBackend } from './backend.js';
import { usableCpus } from './machine.js';

const MAX_THREADS = 1024;

/** The options of `cpuNative`. */
export interface CpuNativeOptions {
  /** Threads that compute, from 1 to 1024. By default, the CPUs that the process may use. Results never depend on it. */
  readonly threads?: number | undefined;
  /** `false` keeps every convolution to the direct method: its rounding is a little finer, and wide 3x3 layers take longer. */
  readonly winograd?: boolean | undefined;
}

/** The native CPU backend, for `createDevice`: every operator, gradient and dtype, vectorised and threaded. */
export function cpuNative(options?: CpuNativeOptions): BackendPlugin {
  const { threads, winograd } = asCaller('cpuNative', () =>
    parseOptions({ threads: optional(integer(1, MAX_THREADS)), winograd: optional(flag, true) }, options),
  );
  return {
    abi: 1,
    name: BACKEND_NAME,
    start: () =>
      openBackend({
        instructionSet: process.env.VISIONOPS_CPU_ISA?.toLowerCase() ?? '',
        threads: threads ?? Math.min(usableCpus(), MAX_THREADS),
        memoryLimit: usableMemory(),
        guarded: process.env.VISIONOPS_CPU_GUARD === '1',
        winograd,
      }),
  };
}
