import { conv2d } from '@visionops/conv2d';
import { conv2dTranspose } from '@visionops/conv2d-transpose';
import { createDevice } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { matmul } from '@visionops/matmul';
import { afterAll, expect, test } from 'vitest';

const device = await createDevice(cpuNative());
afterAll(() => device.close());

const full = (value, shape) =>
  device.tensor(new Float32Array(shape.reduce((a, b) => a * b)).fill(value), shape);

/** A layer, the shapes of x and the weight, and the terms in its first result. */
const LAYERS = {
  pointwise: [conv2d, [1, 20, 5, 5], [70, 20, 1, 1], 20],
  depthwise: [(x, weight) => conv2d(x, weight, { groups: 20 }), [1, 20, 9, 9], [20, 1, 3, 3], 9],
  'to one channel': [
    (x, w) => conv2dTranspose(x, w, { stride: [1, 16] }),
    [1, 66, 1, 99],
    [66, 1, 1, 64],
    66,
  ],
  matmul: [matmul, [5, 20], [20, 70], 20],
};

test.for(Object.keys(LAYERS))('%s: a denormal weight counts as zero, and no other does', async (name) => {
  const [layer, xShape, weightShape, terms] = LAYERS[name];
  const results = (weight) => layer(full(2 ** 100, xShape), full(weight, weightShape)).read();
  expect((await results(-(2 ** -127))).every((value) => value === 0)).toBe(true);
  expect((await results(-(2 ** -126)))[0]).toBe(-terms * 2 ** -26);
  expect((await results(Number.NaN))[0]).toBeNaN();
});
