import { createDevice } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { expect, test, vi } from 'vitest';
import { describeConformance } from '../src/index.js';

const INSTRUCTION_SETS = process.arch === 'arm64' ? ['neon'] : ['avx512', 'avx2', 'sse2'];

async function openNative(isa: string, threads: number) {
  vi.stubEnv('VISIONOPS_CPU_ISA', isa);
  vi.stubEnv('VISIONOPS_CPU_GUARD', '1');
  try {
    const device = await createDevice(cpuNative({ threads }));
    expect(device.info).toMatchObject({ isa, threads });
    return device;
  } finally {
    vi.unstubAllEnvs();
  }
}

// Most generated cases compare the reference with itself, so a few of them are enough.
describeConformance({ name: 'reference', open: () => createDevice(), runs: 0.1 });

test('cpu-native starts', async ({ skip }) => {
  const device = await createDevice(cpuNative()).catch((error) => {
    if (process.env.CI === 'true' || error.code !== 'BACKEND_UNAVAILABLE') throw error;
    return skip(error.message);
  });
  expect(INSTRUCTION_SETS).toContain(device.info.isa);
  await device.close();
});

test.runIf(process.env.CI === 'true').each(INSTRUCTION_SETS)('%s is built', async (isa) => {
  await openNative(isa, 1).then(
    (device) => device.close(),
    (error) => expect(error.message).toContain('but this CPU runs'),
  );
});

for (const isa of INSTRUCTION_SETS) {
  describeConformance({
    name: `cpu-native ${isa}`,
    open: () => openNative(isa, 2),
    optional: true,
    // The instruction sets share their source, and nearly all the time goes to the reference.
    runs: isa === 'avx2' ? 0.5 : 0.25,
    sameBitsAs: (isa === 'avx2' ? [1, 3, 7] : [3]).map((threads) => () => openNative(isa, threads)),
  });
}
