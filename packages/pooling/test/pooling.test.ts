import { createDevice, inferShape } from '@visionops/core';
import {
  adaptiveAvgPool2d,
  adaptiveAvgPool2dOp,
  adaptiveMaxPool2d,
  avgPool2d,
  maxPool2d,
  maxPool2dOp,
  maxPool2dWithIndices,
} from '@visionops/pooling';
import { expect, test } from 'vitest';

const device = await createDevice();
const read = async (tensor) => [tensor.shape, Array.from(await tensor.read(), Number)];
const ramp = (shape, dtype?) =>
  device.tensor(
    Array.from({ length: shape.reduce((a, b) => a * b, 1) }, (_, i) => i + 1),
    shape,
    dtype,
  );
const coded = (code, message) => expect.objectContaining({ code, message: expect.stringMatching(message) });
const row = (values, dtype?) => device.tensor(values, [1, 1, 1, values.length], dtype);

test.each([
  [{}, [2, 4]],
  [{ ceilMode: true }, [2, 4, 5]],
  [{ stride: 1, dilation: 2 }, [3, 4, 5]],
  [{ padding: { left: 1 } }, [1, 3, 5]],
  [{ padding: 'same' }, [2, 4, 5]],
  [{ padding: 'same-lower' }, [1, 3, 5]],
  // A fourth window would lie wholly in the padding.
  [{ padding: [0, 1], ceilMode: true }, [1, 3, 5]],
  [{ padding: { right: 4 }, ceilMode: true }, [2, 4, 5]],
  [{ padding: { right: 3 } }, [2, 4, 5, -Infinity]],
])('the maxima of 1 to 5 with %j', async (options, values) => {
  const y = maxPool2d(ramp([1, 1, 1, 5]), { kernelSize: [1, 2], ...options });
  expect(await read(y)).toEqual([[1, 1, 1, values.length], values]);
});

test.each([
  [{ padding: { left: 2 } }, [3 / 4, 14 / 4]],
  [{ padding: { left: 2 }, countIncludePad: false }, [3 / 2, 14 / 4]],
  [{ padding: { right: 1 }, ceilMode: true }, [10 / 4, 9 / 3]],
  [{ padding: { left: 5 }, stride: 4, countIncludePad: false }, [0, 2]],
  [{ divisorOverride: 2 }, [5]],
])('the means of 1 to 5 with %j', async (options, values) => {
  const y = avgPool2d(ramp([1, 1, 1, 5]), { kernelSize: [1, 4], stride: 3, ...options });
  expect((await read(y))[1]).toEqual(values);
});

test.each([
  ['uint8', [255, 7]],
  ['int8', [-127, -128]],
  ['int32', [2 ** 31 - 1, 2 ** 31 - 2]],
])('a maximum of %s is exact, and padding never wins', async (dtype, values) => {
  const y = maxPool2d(row(values, dtype), { kernelSize: 3, padding: 1 });
  expect([y.dtype, ...(await y.read())]).toEqual([dtype, values[0]]);
});

test('indices name the first maximum, or a NaN, within each channel', async () => {
  const x = device.tensor([1, 0, 7, 9, 7, NaN, 2, 3], [1, 2, 2, 2]);
  const { y, indices } = maxPool2dWithIndices(x, { kernelSize: 2, layout: 'NHWC' });
  expect(await read(y)).toEqual([
    [1, 1, 1, 2],
    [7, NaN],
  ]);
  expect(await indices.read()).toEqual(BigInt64Array.of(1n, 2n));
});

test('adaptive windows overlap where the sizes do not divide', async () => {
  expect((await read(adaptiveAvgPool2d(ramp([1, 1, 1, 5]), { outputSize: [1, 3] })))[1]).toEqual([
    1.5, 3, 4.5,
  ]);
  expect((await read(adaptiveMaxPool2d(ramp([1, 1, 1, 2]), { outputSize: [1, 3] })))[1]).toEqual([1, 2, 2]);
  const global = adaptiveAvgPool2d(ramp([1, 2, 2, 2]), { outputSize: 1, layout: 'NHWC' });
  expect(await read(global)).toEqual([
    [1, 1, 1, 2],
    [4, 5],
  ]);
});

test('unknown sizes flow', () => {
  const x = { shape: [null, 3, null, 9], dtype: 'float16' };
  expect(inferShape(maxPool2dOp, { x }, { kernelSize: 2, ceilMode: true }).y).toEqual({
    ...x,
    shape: [null, 3, null, 5],
  });
  expect(inferShape(adaptiveAvgPool2dOp, { x }, { outputSize: 1 }).y.shape).toEqual([null, 3, 1, 1]);
});

test.each([
  ['INVALID_OPTION', /^maxPool2d: kernelSize must be/, () => maxPool2d(row([1]), {})],
  [
    'INVALID_OPTION',
    /unknown option 'countIncludePad'/,
    () => maxPool2d(row([1]), { kernelSize: 1, countIncludePad: true }),
  ],
  [
    'SHAPE_MISMATCH',
    /height must be at least the kernel's span of 2/,
    () => avgPool2d(row([1, 2]), { kernelSize: 2 }),
  ],
  ['SHAPE_MISMATCH', /must have 4 dimensions/, () => maxPool2d(ramp([2, 2]), { kernelSize: 1 })],
  ['SHAPE_MISMATCH', /must have a pixel/, () => adaptiveAvgPool2d(row([]), { outputSize: 1 })],
  ['DTYPE_MISMATCH', /got uint8/, () => adaptiveAvgPool2d(row([1], 'uint8'), { outputSize: 1 })],
  ['DTYPE_MISMATCH', /got int64/, () => maxPool2d(row([1], 'int64'), { kernelSize: 1 })],
  ['TOO_LARGE', /at most/, () => adaptiveAvgPool2d(row([1]), { outputSize: 2 ** 20 })],
])('%s: %s', (code, message, run) => {
  expect(run).toThrow(coded(code, message));
});
