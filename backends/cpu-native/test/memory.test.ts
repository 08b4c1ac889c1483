import { conv2d } from '@visionops/conv2d';
import { createDevice } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { deformableConv2d } from '@visionops/deformable-conv';
import { expect, test } from 'vitest';
import { CALLS, deviceOn, guardedBackend, ramp } from './support.js';

async function resultsWithin(name: string, limit?: number) {
  const device = await deviceOn(guardedBackend(limit));
  try {
    const values = await Promise.all(CALLS[name](device).map((tensor) => tensor.read()));
    return {
      bytes: Buffer.concat(values.map(({ buffer }) => Buffer.from(buffer))),
      peak: device.memory().peakBytes,
    };
  } finally {
    await device.close();
  }
}

test.each(Object.keys(CALLS))('%s under any memory limit is right, or says OUT_OF_MEMORY', async (name) => {
  const { bytes, peak } = await resultsWithin(name);
  const outcomes = new Set();
  for (let limit = 0; limit < 1.5 * peak; limit += Math.ceil(peak / 100)) {
    outcomes.add(
      await resultsWithin(name, limit).then(
        (result) => result.bytes.equals(bytes),
        (error) => error.code,
      ),
    );
  }
  expect(outcomes).toEqual(new Set(['OUT_OF_MEMORY', true]));
});

test('a failed call spoils what depends on it, and nothing else', async () => {
  const device = await deviceOn(guardedBackend(1 << 20));
  const [x, weight] = [device.tensor([2], [1, 1, 1, 1]), device.tensor([3], [1, 1, 1, 1])];
  const tooLarge = conv2d(x, weight, { padding: 1000 });
  const dependent = conv2d(tooLarge, weight, { stride: 1000 });
  await expect(device.idle()).rejects.toMatchObject({ code: 'OUT_OF_MEMORY' });
  await expect(dependent.read()).rejects.toThrow('could not allocate 16016004 bytes');
  expect(await conv2d(x, weight).read()).toEqual(Float32Array.of(6));
  dependent.write(new Float32Array(9).fill(1));
  expect(await dependent.read()).toEqual(new Float32Array(9).fill(1));
  await device.idle();
  await device.close();
});

test('a long queue of disposed results holds one at a time', async () => {
  const device = await createDevice(cpuNative({ threads: 2 }));
  const [x, weight] = [ramp(device, 1, 1, 512, 512), ramp(device, 1, 1, 1, 1)];
  for (let i = 0; i < 200; i++) conv2d(x, weight).dispose();
  await device.idle();
  expect(device.memory().peakBytes).toBeLessThan(3 << 20);
  expect(device.memory().cachedBytes).toBeGreaterThan(1 << 20);
  await expect.poll(() => device.memory().cachedBytes, { timeout: 60_000 }).toBe(0);
  await device.close();
});

test('a 7x7 deformable layer on [1, 64, 256, 256] needs at most 64 MiB beyond its tensors', async () => {
  const device = await createDevice(cpuNative({ threads: 16 }));
  const ones = (...shape: number[]) =>
    device.tensor(new Float32Array(shape.reduce((a, b) => a * b)).fill(1), shape);
  const y = deformableConv2d(ones(1, 64, 256, 256), ones(1, 98, 256, 256), ones(256, 64, 7, 7), {
    padding: 3,
  });
  expect((await y.read())[128 * 256 + 128]).toBe(64 * 49);
  const { peakBytes, liveBytes } = device.memory();
  expect(peakBytes - liveBytes).toBeGreaterThan(0);
  expect(peakBytes - liveBytes).toBeLessThanOrEqual(64 << 20);
  await device.close();
});
