/** The addons' own entry points, called with anything. */
import { expect, test } from 'vitest';
import { built, emulatedDriver } from '../../../backends/cuda/test/support.js';
import { launch, sanitized } from './programs/launch.js';

const isLong = Number(process.env.CONFORMANCE_RUNS) > 1;

async function fuzz(env: object, file: string, runs: number) {
  const { status, stdout, stderr } = await launch(env, 'fuzz-addon.ts', file, String(runs));
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  // Refusing everything would be safe too.
  const { refused, kernels } = JSON.parse(stdout);
  expect(refused).toBeGreaterThan(1000 * runs);
  expect(kernels).toBeGreaterThan(100 * runs);
}

test('cpu-native survives hostile calls, under ASan and UBSan', async ({ skip }) => {
  const { file, env } = sanitized(skip, 'address');
  await fuzz(env, file, 1);
});

// The emulated driver is slow to open a device, and more so when it is sanitized.
test('cuda survives hostile calls, on the emulated driver', async ({ skip }) => {
  await fuzz(
    await emulatedDriver(skip, isLong ? 'sanitized' : 'plain'),
    built(skip, 'dist/visionops.node'),
    0.05,
  );
});
