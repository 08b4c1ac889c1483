import { createDevice } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { expect, vi } from 'vitest';

export const INSTRUCTION_SETS = process.arch === 'arm64' ? ['neon'] : ['avx512', 'avx2', 'sse2'];

/** cpu-native with guarded memory, on the instruction set `isa`, or else on the best. */
export async function openNative(threads: number, isa?: string) {
  vi.stubEnv('VISIONOPS_CPU_ISA', isa);
  vi.stubEnv('VISIONOPS_CPU_GUARD', '1');
  try {
    const device = await createDevice(cpuNative({ threads }));
    expect(device.info).toMatchObject({ isa: isa ?? expect.any(String), threads });
    return device;
  } finally {
    vi.unstubAllEnvs();
  }
}
