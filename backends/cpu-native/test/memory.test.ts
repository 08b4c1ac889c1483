import { conv2d, conv2dBackward } from '@visionops/conv2d';
import { createDevice, type Device, type Tensor } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { deformableConv2d } from '@visionops/deformable-conv';
import { roiAlign, roiAlignBackward, roiPool } from '@visionops/roi-pooling';
import { expect, test } from 'vitest';
import { openBackend } from '../dist/backend.js';
import { CALLS, deviceOn, guardedBackend, ramp, whyNotBuilt } from './support.js';

function ones(device: Device, ...shape: number[]) {
  return device.tensor(new Float32Array(shape.reduce((a, b) => a * b)).fill(1), shape);
}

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
  await device.close();
});

test('the limit counts what a tensor occupies, and not only its values', async () => {
  const limit = 1 << 20;
  const device = await deviceOn(guardedBackend(limit));
  const held: Tensor[] = [];
  expect(() => {
    while (held.length < limit / 4) held.push(device.tensor([1], [1]));
  }).toThrow(expect.objectContaining({ code: 'OUT_OF_MEMORY' }));
  expect(held.length).toBeLessThan(limit / 64);
  expect(device.memory().peakBytes).toBeGreaterThan(0.99 * limit);
  expect(device.memory().peakBytes).toBeLessThanOrEqual(limit);
  await device.close();
});

test('a 7x7 deformable layer on [1, 64, 256, 256] needs at most 64 MiB beyond its tensors', async () => {
  const device = await createDevice(cpuNative({ threads: 16 }));
  const y = deformableConv2d(
    ones(device, 1, 64, 256, 256),
    ones(device, 1, 98, 256, 256),
    ones(device, 256, 64, 7, 7),
    {
      padding: 3,
    },
  );
  // Before the await, during which the inputs may be reclaimed.
  const { liveBytes } = device.memory();
  expect((await y.read())[128 * 256 + 128]).toBe(64 * 49);
  const { peakBytes } = device.memory();
  expect(peakBytes - liveBytes).toBeGreaterThan(0);
  expect(peakBytes - liveBytes).toBeLessThanOrEqual(64 << 20);
  await device.close();
});

test('pieces of 128 and 129 channels both fit their scratch', async ({ skip }) => {
  // With narrow vectors the smaller piece has the longer pitch. One thread puts a guard right behind its tile.
  const instructionSet = process.arch === 'arm64' ? 'neon' : 'sse2';
  const lack = await whyNotBuilt(instructionSet);
  if (lack) skip(lack);
  const device = await deviceOn(
    openBackend({ instructionSet, threads: 1, memoryLimit: 1 << 28, guarded: true }),
  );
  const saved = {
    dy: ones(device, 1, 192, 8, 8),
    x: ones(device, 1, 257, 8, 8),
    weight: ones(device, 192, 257, 1, 1),
  };
  const { weight } = conv2dBackward(saved, { weight: 'new' });
  expect(new Set(await weight.read())).toEqual(new Set([64]));
  await device.close();
});

const PHOTO = [1, 3, 600, 800];
const crops = (device: Device, count: number) =>
  device.tensor(Array.from({ length: count }, () => [0, 0, 0, 799, 599]).flat(), [count, 5]);

test.each<[string, number, (device: Device) => Tensor]>([
  ['roiPool', 2, (device) => roiPool(device.zeros(PHOTO), crops(device, 40), { outputSize: 7 })],
  ['roiAlign', 4, (device) => roiAlign(device.zeros(PHOTO), crops(device, 1), { outputSize: 224 })],
  [
    'roiAlignBackward',
    8,
    (device) =>
      roiAlignBackward(
        { dy: device.zeros([1, 3, 224, 224]), rois: crops(device, 1) },
        { x: 'new' },
        { outputSize: 224, inputShape: PHOTO },
      ).x,
  ],
  ['a long stride', 2, (device) => conv2d(device.zeros(PHOTO), device.zeros([1, 3, 1, 1]), { stride: 50 })],
])('on 32 threads, the scratch of %s is under %i times the photo', async (_, copies, call) => {
  const device = await createDevice(cpuNative({ threads: 32 }));
  const y = call(device);
  const { liveBytes } = device.memory();
  await y.read();
  const { peakBytes } = device.memory();
  expect(peakBytes - liveBytes).toBeLessThan(copies * 3 * 600 * 800 * 4);
  await device.close();
});
