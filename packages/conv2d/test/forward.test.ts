import { type Conv2dOptions, conv2d, resolvePadding } from '@visionops/conv2d';
import { createDevice, OpError } from '@visionops/core';
import { expect, test } from 'vitest';

const device = await createDevice();
const x = device.tensor([1, 2, 3, 4, 5, 6, 7, 8, 9], [1, 1, 3, 3]);
/** Each decimal digit of a result shows one pixel of its window. */
const digits = device.tensor([1000, 100, 10, 1], [1, 1, 2, 2]);

test.each<[Conv2dOptions<'float32'>, number[], number[]]>([
  [{}, [2, 2], [1245, 2356, 4578, 5689]],
  [{ padding: 'VALID', outChannels: 1, kernelSize: 2 }, [2, 2], [1245, 2356, 4578, 5689]],
  [{ stride: [1, 2] }, [2, 1], [1245, 4578]],
  [{ dilation: [2, 1] }, [1, 2], [1278, 2389]],
  [{ stride: 3, padding: 1 }, [2, 2], [1, 30, 700, 9000]],
  [{ stride: 2, padding: [0, 1] }, [1, 2], [104, 2356]],
  [{ stride: 2, padding: { bottom: 1, left: 1 } }, [2, 2], [104, 2356, 700, 8900]],
  [{ stride: 2, padding: 'same' }, [2, 2], [1245, 3060, 7800, 9000]],
  [{ stride: 2, padding: 'same-lower' }, [2, 2], [1, 23, 407, 5689]],
  [{ weightLayout: 'oiwh' }, [2, 2], [1425, 2536, 4758, 5869]],
])('windows with %j', async (options, size, values) => {
  const y = conv2d(x, digits, options);
  expect(y.shape).toEqual([1, 1, ...size]);
  expect([...(await y.read())]).toEqual(values);
});

test('groups keep channels apart, in either layout', async () => {
  const cube = device.tensor([1, 2, 3, 4], [1, 2, 1, 2]);
  const weight = device.tensor([10, 100], [2, 1, 1, 1]);
  expect([...(await conv2d(cube, weight, { groups: 2 }).read())]).toEqual([10, 20, 300, 400]);
  expect([...(await conv2d(cube, weight, { groups: 2, layout: 'nhwc' }).read())]).toEqual([10, 200, 30, 400]);
});

test.each<[Conv2dOptions['activation'], number[]]>([
  [undefined, [-2, 0, 4, NaN]],
  ['RELU', [0, 0, 4, NaN]],
  [{ leakyRelu: 0.25 }, [-0.5, 0, 4, NaN]],
  [{ clamp: [-1, 3] }, [-1, 0, 3, NaN]],
  [{ clamp: [-Infinity, 3] }, [-2, 0, 3, NaN]],
  ['sigmoid', [0.11920292202211755, 0.5, 0.9820137900379085, NaN]],
])('the activation %j follows the bias and the residual', async (activation, values) => {
  const row = (...values: number[]) => device.tensor(values, [1, 1, 1, values.length]);
  const options = { bias: device.tensor([-5], [1]), residual: row(1, 1, 3, 0), activation };
  expect(await conv2d(row(1, 2, 3, NaN), row(2), options).read()).toEqual(Float32Array.from(values));
});

test('int8 widens to int32, and wider sums wrap', async () => {
  const shape = [1, 1, 1, 1];
  const small = device.tensor(Int8Array.of(-128), shape);
  const medium = device.tensor(Int32Array.of(2 ** 31 - 1), shape);
  const large = device.tensor(BigInt64Array.of(2n ** 32n + 1n), shape);
  const bias = device.tensor(Int32Array.of(1), [1]);
  expect(await conv2d(small, small, { bias }).read()).toStrictEqual(Int32Array.of(16385));
  expect(await conv2d(medium, medium).read()).toStrictEqual(Int32Array.of(1));
  expect(await conv2d(large, large).read()).toStrictEqual(BigInt64Array.of(2n ** 33n + 1n));
});

test.each<[Parameters<typeof resolvePadding>, number[]]>([
  [
    [5, 3],
    [0, 0, 0, 0],
  ],
  [
    [5, 3, { padding: [1, 2] }],
    [1, 1, 2, 2],
  ],
  [
    [5, 3, { padding: { right: 4 } }],
    [0, 0, 0, 4],
  ],
  [
    [[224, 225], 7, { padding: 'same', stride: 2 }],
    [2, 3, 3, 3],
  ],
  [
    [[224, 225], 7, { padding: 'same-lower', stride: 2 }],
    [3, 2, 3, 3],
  ],
  [
    [9, [2, 3], { padding: 'same', dilation: 3 }],
    [1, 2, 3, 3],
  ],
  [
    [8, 1, { padding: 'same', stride: 4 }],
    [0, 0, 0, 0],
  ],
])('resolvePadding of %j', (args, [top, bottom, left, right]) => {
  expect(resolvePadding(...args)).toEqual({ top, bottom, left, right });
});

test('resolvePadding checks its arguments', () => {
  expect(() => resolvePadding(5, 0)).toThrow(
    new OpError(
      'INVALID_OPTION',
      'resolvePadding: kernelSize must be an integer from 1 to 2147483647, got 0',
    ),
  );
});
