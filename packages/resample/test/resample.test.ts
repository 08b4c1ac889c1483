import { createDevice, inferShape } from '@visionops/core';
import { gridSample, gridSampleOp, resize, resizeOp } from '@visionops/resample';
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
const valuesOf = async (tensor) => (await read(tensor))[1];
const near = (values) => values.map((value) => expect.closeTo(value, 5));
const stretched = (length, options) => valuesOf(resize(ramp([1, 1, 1, length]), options));

test.each([
  [{}, [1, 3]],
  [{ mode: 'nearest-exact' }, [2, 4]],
  [{ coordinateMode: 'half-pixel', nearestMode: 'round-prefer-floor' }, [1, 3]],
  [{ coordinateMode: 'half-pixel', nearestMode: 'ceil' }, [2, 4]],
  [{ coordinateMode: 'tf-half-pixel-for-nn' }, [2, 4]],
  [{ alignCorners: true }, [1, 4]],
])('nearest at ties, with %j', async (options, values) => {
  expect(await stretched(4, { size: [1, 2], ...options })).toEqual(values);
});

test('nearest is that of integer arithmetic, where floats land just under a whole number', async () => {
  const exact = (size, from, to) => Array.from({ length: size }, (_, i) => Math.floor((i * from) / to) + 1);
  for (const [length, size] of [
    [2, 98],
    [14, 46],
    [26, 22],
  ])
    expect(await stretched(length, { size: [1, size] })).toEqual(exact(size, length, size));
  expect(await stretched(40, { scaleFactor: [1, 1.1] })).toEqual(exact(44, 10, 11));
  expect(await stretched(10, { scaleFactor: [1, Math.fround(0.6)] })).toEqual(exact(6, 5, 3));
  expect(await stretched(10, { scaleFactor: [1, Math.fround(0.7)] })).toEqual(exact(7, 10, 7));
});

test.each([
  [{ size: [1, 2] }, [1.5, 3.5]],
  [{ size: [1, 2], antialias: true }, [12 / 7, 23 / 7]],
  [{ size: [1, 2], antialias: true, excludeOutside: false }, [13 / 8, 27 / 8]],
  [{ size: [1, 3], alignCorners: true }, [1, 2.5, 4]],
  [{ size: [1, 1], coordinateMode: 'pytorch-half-pixel' }, [1]],
  [{ scaleFactor: [1, 0.6] }, [4 / 3, 3]],
  [{ scaleFactor: [1, 0.6], coordinateMode: 'half-pixel-symmetric' }, [5 / 3, 10 / 3]],
  [{ size: [1, 2], mode: 'bicubic' }, [1.40625, 3.59375]],
  [{ size: [1, 2], mode: 'bicubic', cubicCoefficient: -0.5, excludeOutside: true }, [24 / 17, 61 / 17]],
  [
    { size: [1, 3], coordinateMode: 'tf-crop-and-resize', roi: [0, 0.5, 1, 1.5], extrapolationValue: 9 },
    [2.5, 4, 9],
  ],
])('1 to 4, resized with %j', async (options, values) => {
  expect(await stretched(4, { mode: 'bilinear', ...options })).toEqual(near(values));
});

test('the aspect ratio can be kept', () => {
  const shapeOf = (keepAspectRatio) => resize(ramp([1, 1, 2, 4]), { size: 6, keepAspectRatio }).shape;
  expect([shapeOf('not-larger'), shapeOf('not-smaller')]).toEqual([
    [1, 1, 3, 6],
    [1, 1, 6, 12],
  ]);
});

test('integers are copied exactly, or rounded and clamped', async () => {
  const labels = resize(device.tensor([2n ** 62n + 1n, 5n], [1, 1, 1, 2], 'int64'), {
    size: [1, 2],
    layout: 'NHWC',
  });
  expect([...(await labels.read())]).toEqual([2n ** 62n + 1n, 5n, 2n ** 62n + 1n, 5n]);
  expect(await valuesOf(resize(row([0, 255], 'uint8'), { size: [1, 4], mode: 'bicubic' }))).toEqual([
    0, 58, 197, 255,
  ]);
});

/** Points along the one row of an image. */
const along = (xs) =>
  device.tensor(
    xs.flatMap((x) => [x, 0]),
    [1, 1, xs.length, 2],
  );

test.each([
  [{}, [0, 0.5, 2.5, 3, 0]],
  [{ paddingMode: 'border' }, [1, 1, 2.5, 4, 4]],
  [{ paddingMode: 'reflection' }, [1.5, 1, 2.5, 4, 2.5]],
  [{ paddingMode: 'reflection', alignCorners: true }, [1.75, 1, 2.5, 3.8125, 2.5]],
  [{ mode: 'nearest' }, [0, 1, 3, 4, 0]],
  [{ mode: 'bicubic', paddingMode: 'border' }, [1, 0.90625, 2.5, 4.10546875, 4]],
])('1 to 4, sampled with %j', async (options, values) => {
  const y = gridSample(ramp([1, 1, 1, 4]), along([-1.5, -1, 0, 0.875, 2]), options);
  expect(await valuesOf(y)).toEqual(near(values));
});

test('a grid holds x and then y, and then z', async () => {
  const options = { alignCorners: true, layout: 'NHWC' };
  expect(await read(gridSample(ramp([1, 2, 2, 2]), device.tensor([1, -1], [1, 1, 1, 2]), options))).toEqual([
    [1, 1, 1, 2],
    [3, 4],
  ]);
  expect(
    await valuesOf(gridSample(ramp([1, 2, 2, 2, 1]), device.tensor([-1, 0, 1], [1, 1, 1, 1, 3]), options)),
  ).toEqual([6]);
});

test.each(['nearest', 'bilinear', 'bicubic'])(
  '%s reads nothing for a point that is far or not finite',
  async (mode) => {
    const y = gridSample(row([NaN, Infinity]), along([NaN, Infinity, -Infinity, 1e30, -3e9]), { mode });
    expect(await valuesOf(y)).toEqual([0, 0, 0, 0, 0]);
  },
);

test('unknown sizes flow', () => {
  const x = { shape: [null, 3, null, 9], dtype: 'float16' };
  expect(inferShape(resizeOp, { x }, { scaleFactor: 1.5 }).y).toEqual({ ...x, shape: [null, 3, null, 13] });
  expect(inferShape(resizeOp, { x }, { size: 4, keepAspectRatio: 'not-larger' }).y.shape).toEqual([
    null,
    3,
    null,
    null,
  ]);
  const grid = { shape: [2, 5, null, 2], dtype: 'float32' };
  expect(inferShape(gridSampleOp, { x, grid }).y).toEqual({ ...x, shape: [2, 3, 5, null] });
});

test.each([
  ['INVALID_OPTION', /^resize: size must be given/, () => resize(row([1]), {})],
  ['INVALID_OPTION', /absent when size/, () => resize(row([1]), { size: 1, scaleFactor: 1 })],
  ['INVALID_OPTION', /leave a pixel/, () => resize(row([1]), { scaleFactor: 0.5 })],
  ['INVALID_OPTION', /with antialias/, () => resize(row([1]), { size: 1, antialias: true })],
  ['INVALID_OPTION', /with roi/, () => resize(row([1]), { size: 1, roi: [0, 0, 1, 1] })],
  [
    'INVALID_OPTION',
    /with alignCorners/,
    () => resize(row([1]), { size: 1, alignCorners: true, coordinateMode: 'asymmetric' }),
  ],
  ['TOO_LARGE', /at most/, () => resize(row([1]), { scaleFactor: 1e300 })],
  ['SHAPE_MISMATCH', /must have a pixel/, () => resize(row([]), { size: 1 })],
  ['DTYPE_MISMATCH', /got int32/, () => resize(row([1], 'int32'), { size: 1, mode: 'bilinear' })],
  [
    'SHAPE_MISMATCH',
    /^gridSample: grid must be \[1, \?, \?, 2\]/,
    () => gridSample(row([1]), ramp([2, 1, 1, 2])),
  ],
  ['DTYPE_MISMATCH', /grid must be/, () => gridSample(row([1]), ramp([1, 1, 1, 2], 'int32'))],
])('%s: %s', (code, message, run) => {
  expect(run).toThrow(coded(code, message));
});
