import { createDevice, reference } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { describe, expect, test } from 'vitest';
import golden from '../fixtures/upscaler.json' with { type: 'json' };
import { createUpscaler, loadUpscalerWeights } from '../src/upscaler.js';

const weights = await loadUpscalerWeights();

describe.each([
  ['reference', reference],
  ['cpu-native', cpuNative],
])('the upscaler on %s', (_name, plugin) => {
  test(`agrees with ${golden.source}`, async () => {
    const device = await createDevice(plugin());
    const y = createUpscaler(device, weights).upscale(device.tensor(golden.input.values, golden.input.shape));
    expect(y.shape).toEqual(golden.output.shape);
    const errors = (await y.read()).map((value, i) => Math.abs(value - golden.output.values[i]));
    // In levels of 0..255.
    expect(Math.max(...errors)).toBeLessThan(0.005);
    await device.close();
  });

  test('keeps only its result, and nothing once disposed', async () => {
    const device = await createDevice(plugin());
    const x = device.zeros([2, 1, 3, 3]);
    const upscaler = createUpscaler(device, weights);
    const before = device.memory().tensors;
    const y = upscaler.upscale(x);
    expect(y.shape).toEqual([2, 2, 6, 3]);
    expect(device.memory().tensors).toBe(before + 1);
    for (const owner of [x, y, upscaler]) owner.dispose();
    expect(device.memory()).toMatchObject({ tensors: 0, liveBytes: 0 });
    await device.close();
  });
});
