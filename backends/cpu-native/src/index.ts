import { usableMemory } from '@visionops/addon/internal';
import type { BackendPlugin } from '@visionops/core';
import { asCaller, integer, optional, parseOptions } from '@visionops/core/operator';
import { BACKEND_NAME, openBackend } from './backend.js';
import { usableCpus } from './machine.js';

const MAX_THREADS = 1024;

/** The options of `cpuNative`. */
export interface CpuNativeOptions {
  /** Threads that compute, from 1 to 1024. By default, the CPUs that the process may use. Results never depend on it. */
  readonly threads?: number | undefined;
}

/** The native CPU backend, for `createDevice`: every operator, gradient and dtype, vectorised and threaded. */
export function cpuNative(options?: CpuNativeOptions): BackendPlugin {
  const { threads } = asCaller('cpuNative', () =>
    parseOptions({ threads: optional(integer(1, MAX_THREADS)) }, options),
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
      }),
  };
}
