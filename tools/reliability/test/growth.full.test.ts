import { expect, test } from 'vitest';
import { outputOf } from './scenarios/describe.js';

// The emulated driver and a software adapter take minutes over this, so they run it by the command alone.
test('25,000 calls of ever-changing shapes add under 64 MiB to the resident size', async ({ skip }) => {
  const report = await outputOf(skip, 'cpu-native', [new URL('../src/growth.ts', import.meta.url)]);
  expect(report).toMatchObject({ backend: 'cpu-native', calls: 25_000, tensors: 0, liveBytes: 0 });
  expect(report.growthMiB).toBeLessThan(64);
});
