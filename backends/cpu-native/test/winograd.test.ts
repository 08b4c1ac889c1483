/** When Winograd's method is used. The conformance suite's "values of real images" check what it gives. */
import { conv2d, conv2dBackward } from '@visionops/conv2d';
import { createDevice } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { callFor, LAYERS, ordinary } from '../../../tools/conformance/src/cases/image-data.js';
import { expectSameBits } from '../../../tools/conformance/src/compare.js';
import { execute } from '../../../tools/conformance/src/execute.js';
import { Random } from '../../../tools/conformance/src/random.js';

let [device, direct, threaded] = [];
beforeAll(async () => {
  const all = [{ threads: 1 }, { threads: 1, winograd: false }, { threads: 7 }];
  [device, direct, threaded] = await Promise.all(all.map((options) => createDevice(cpuNative(options))));
});
afterAll(() => Promise.all([device, direct, threaded].map((each) => each.close())));

const STORAGE = { dtype: 'float32', layout: 'NCHW' } as const;
const resultOf = async (on, call) => Object.values(await execute(on, call))[0];

/** The share of results whose bits are not the direct method's. */
async function shareByWinograd(call) {
  const [{ data }, expected] = [await resultOf(device, call), await resultOf(direct, call)];
  return data.filter((value, i) => !Object.is(value, expected.data[i])).length / data.length;
}

const relu = (random) => () => Math.max(0, random.between(-1, 1));
const TRAINED = {
  'ordinary values': () => ({}),
  'features after a relu': (random) => ({ x: relu(random), dy: relu(random) }),
  'a dead channel': (random) => ({
    x: (_row, _column, first) => (first ? 0 : random.between(0, 1)),
    weight: (_row, _column, first) => (first ? 1e-7 : random.between(-0.1, 0.1)),
  }),
  'weights in 8 bits': (random) => ({ weight: () => (random.below(255) - 127) / 1000 }),
  'a photo in 0..255 with a black bar': (random) => ({ x: (row) => (row < 3 ? 0 : random.below(256)) }),
};

test.each(Object.keys(TRAINED).flatMap((values) => ['y', 'dx', 'dweight'].map((result) => [values, result])))(
  '%s keep the fast method for %s',
  async (values, result) => {
    const random = new Random(1);
    const layer = { ...LAYERS[0], x: [2, 32, 32, 32] };
    const call = callFor(layer, result, STORAGE, { ...ordinary(random), ...TRAINED[values](random) });
    expect(await shareByWinograd(call)).toBeGreaterThan(0.6);
  },
);

test.each([
  ['a Gaussian less its mean', () => (row, column) => Math.exp(-((row - 1) ** 2) - (column - 1) ** 2) - 0.33],
  ['no negative weight', (random) => () => random.between(0, 1)],
  ['whole weights', (random) => () => random.below(255) - 127],
  [
    'an infinite weight',
    (random) => (row, _column, first) => (first && row === 0 ? 1 / 0 : random.between(-1, 1)),
  ],
])('%s goes direct', async (_, weight) => {
  const random = new Random(1);
  expect(
    await shareByWinograd(callFor(LAYERS[0], 'y', STORAGE, { ...ordinary(random), weight: weight(random) })),
  ).toBe(0);
});

test.each(LAYERS)('$title: scattered outliers and holes give the same bits on any threads', async (layer) => {
  const random = new Random(2);
  const uneven = (row, column) => {
    if (row % 8 > 3 && column % 11 > 5) return 0;
    return random.below(3000) ? random.between(-1, 1) : random.pick([70, 1e4, 1e30]);
  };
  for (const result of ['y', 'dx', 'dweight']) {
    const call = callFor(layer, result, STORAGE, { ...ordinary(random), x: uneven, dy: uneven });
    expectSameBits(result, await resultOf(threaded, call), await resultOf(device, call));
  }
});

test('a weight is judged again after a write', async () => {
  const random = new Random(3);
  const length = 32 * 32 * 9;
  const values = Array.from({ length: 32 * 24 * 24 }, () => 30000 + random.below(9));
  const laplacian = Float32Array.from({ length }, (_, i) => [0, 1, 0, 1, -4, 1, 0, 1, 0][i % 9]);
  const run = (on, first) => {
    const [x, weight] = [on.tensor(values, [1, 32, 24, 24]), on.tensor(first, [32, 32, 3, 3])];
    const dy = conv2d(x, weight);
    conv2dBackward({ dy, x, weight }, { x: 'new' });
    weight.write(laplacian);
    return conv2d(x, weight).read();
  };
  const trained = Float32Array.from({ length }, () => random.between(-1, 1));
  expect(await run(device, trained)).toEqual(await run(await createDevice(), laplacian));
});

test('a sigmoid reaches the smallest values of float32', async () => {
  const x = device.tensor([-88.5, -88.7, -89], [1, 1, 1, 3]);
  const y = await conv2d(x, device.tensor([1], [1, 1, 1, 1]), { activation: 'sigmoid' }).read();
  expect(y[0] / Math.exp(-88.5)).toBeCloseTo(1, 4);
  expect(y[1] / Math.exp(-88.7)).toBeCloseTo(1, 4);
  expect(y[2]).toBeLessThan(y[1]);
});
