import { createDevice } from '@visionops/core';
import { fromPixels, toPixels } from '@visionops/io';
import { expect, test } from 'vitest';
import { cpuNative } from '../../../backends/cpu-native/dist/index.js';
import { limited } from './limited.js';
import { PIXEL_CHECKS, ramp } from './pixel-checks.js';
import { refusal } from './support.js';

const native = await createDevice(cpuNative());

test.for(Object.keys(PIXEL_CHECKS))('on cpu-native, %s', (title) => PIXEL_CHECKS[title](native));

test('a backend with no primitives converts as it always did, and says what it cannot resize', async () => {
  const { device, seen } = await limited(() => false);
  for (const title of Object.keys(PIXEL_CHECKS).filter((title) => /^every|^float64|^a crop/.test(title)))
    await PIXEL_CHECKS[title](device);
  seen.written.length = 0;
  fromPixels(device, ramp(4, 4, 4));
  expect(seen.written).toEqual([4 * 4 * 3 * 4]);
  expect(refusal(() => fromPixels(device, ramp(4, 4, 4), { size: 2 }))).toMatch(
    /^NO_KERNEL fromPixels: the limited/,
  );
});

test('only bytes cross to the device and back, and only the rows that are read', async () => {
  const { device, seen } = await limited(() => true);
  const x = fromPixels(device, ramp(100, 60, 4), {
    crop: { left: 0, top: 10, width: 50, height: 20 },
    size: 8,
  });
  expect([Math.max(...seen.written), [...seen.kernels]]).toEqual([100 * 20 * 4, ['window@2', 'map@1']]);
  await toPixels(x);
  expect(seen.read).toEqual([8 * 8 * 4]);
});
