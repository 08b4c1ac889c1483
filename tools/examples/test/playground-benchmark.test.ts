import { conv2dOp } from '@visionops/conv2d';
import { createDevice } from '@visionops/core';
import { expect, test } from 'vitest';
import { measure, verify } from '../playground/src/worker/benchmark.js';

test.each([0, Number.NaN])('a device whose conv2d gives %d does not pass', async (value) => {
  const device = await createDevice();
  device.register({
    op: conv2dOp.id,
    backend: 'reference',
    plan: () => (_inputs, outputs) => void new Float32Array(outputs.y as ArrayBuffer).fill(value),
  });
  await expect(verify(device, 'conv2d')).rejects.toThrow(/off by (1\.0|NaN) of the reference's/);
  await verify(device, 'conv2dTranspose');
  expect(device.memory().tensors).toBe(0);
});

test.each([
  ['conv2d', (2 * 5 * 5 * 64 * 64 * 9) / 1e9, 'GFLOP'],
  ['conv2dTranspose', (2 * 5 * 5 * 64 * 64 * 16) / 1e9, 'GFLOP'],
  ['roiPool', 10, 'boxes'],
  ['temporalShift', (2 * 4 * 8 * 64 * 5 * 5) / 1e9, 'GB'],
] as const)("%s's rate is its work over its time", async (name, work, unit) => {
  const measured = await measure(await createDevice(), name, 5);
  expect(measured.unit).toBe(unit);
  expect((measured.perSecond * measured.milliseconds) / 1000).toBeCloseTo(work, 12);
});
