/** The losses, the optimizers and BatchNorm's training against PyTorch, on every backend. */
import { fileURLToPath } from 'node:url';
import { createDevice, type Device, reference } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { wasm } from '@visionops/wasm';
import { webgpu } from '@visionops/webgpu';
import { afterAll, describe, expect, test } from 'vitest';
import { emulatedDriver, run } from '../../../backends/cuda/test/support.js';
import { checksIn } from './checks.js';

describe.each([
  { plugin: reference(), dtypes: ['float64', 'float32', 'float16'] },
  { plugin: cpuNative(), dtypes: ['float64', 'float32', 'float16'] },
  { plugin: wasm(), dtypes: ['float32', 'float16'] },
  { plugin: webgpu(), dtypes: ['float32', 'float16'] },
] as const)('$plugin.name', ({ plugin, dtypes }) => {
  let opening: Promise<Device> | undefined;
  afterAll(() =>
    opening?.then(
      (device) => device.close(),
      () => {},
    ),
  );

  for (const dtype of dtypes) {
    for (const { title, run } of checksIn(dtype)) {
      test(`${dtype} ${title}`, async ({ skip }) => {
        opening ??= createDevice(plugin);
        const device = await opening.catch((error) => {
          if (process.env.CI === 'true' || error.code !== 'BACKEND_UNAVAILABLE') throw error;
          return skip(error.message);
        });
        await run(device, dtype);
      });
    }
  }
});

test('cuda, on the emulated driver', async ({ skip }) => {
  const program = fileURLToPath(new URL('on-cuda.ts', import.meta.url));
  const outcome = await run(process.execPath, ['--import', 'tsx', program], await emulatedDriver(skip));
  expect(outcome).toEqual({ status: 0, stderr: '', stdout: expect.stringMatching(/^[1-9]\d+ passed/) });
});
