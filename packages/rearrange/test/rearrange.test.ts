import { createDevice, inferShape } from '@visionops/core';
import * as r from '@visionops/rearrange';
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
const index = (values, shape = [values.length], dtype = 'int64') => device.tensor(values, shape, dtype);
const [three, grid] = [ramp([3]), ramp([2, 3])];

test.each([
  [() => r.transpose(grid), [3, 2], [1, 4, 2, 5, 3, 6]],
  [() => r.transpose(ramp([2, 2, 2]), { axes: [-1, 0, 1] }), [2, 2, 2], [1, 3, 5, 7, 2, 4, 6, 8]],
  [() => r.transpose(ramp([])), [], [1]],
  [() => r.slice(grid, { start: [1, -2], end: [2 ** 63, Infinity] }), [1, 2], [5, 6]],
  [() => r.slice(grid, { axis: [0, -1], step: -2 }), [1, 2], [6, 4]],
  [() => r.slice(three, { start: 2, end: 1 }), [0], []],
  [() => r.flip(grid, { axis: 1 }), [2, 3], [3, 2, 1, 6, 5, 4]],
  [() => r.split(grid, { axis: 1, sizes: 2 })[1], [2, 1], [3, 6]],
  [() => r.split(three, { sizes: [1, 0, 2] })[2], [2], [2, 3]],
  [() => r.concat([grid, ramp([2, 0]), ramp([2, 1])], { axis: -1 }), [2, 4], [1, 2, 3, 1, 4, 5, 6, 2]],
  [() => r.stack([three, three], { axis: -1 }), [3, 2], [1, 1, 2, 2, 3, 3]],
  [() => r.expand(ramp([2, 1]), { shape: [1, -1, 2] }), [1, 2, 2], [1, 1, 2, 2]],
  [() => r.tile(ramp([2]), { repeats: [2, 2] }), [2, 4], [1, 2, 1, 2, 1, 2, 1, 2]],
  [() => r.tile(ramp([2, 1, 1, 1, 1, 1, 1, 1]), { repeats: [2] }), [2, 1, 1, 1, 1, 1, 1, 2], [1, 1, 2, 2]],
  [() => r.pad(grid, { padding: [[-2, 1]], value: 9 }), [2, 2], [3, 9, 6, 9]],
  [() => r.pad(three, { padding: [[-4, 3]] }), [2], [0, 0]],
  [
    () =>
      r.pad(ramp([2, 2]), {
        padding: [
          [1, 0],
          [0, 1],
        ],
        mode: 'reflect',
      }),
    [3, 3],
    [3, 4, 3, 1, 2, 1, 3, 4, 3],
  ],
  [() => r.pad(three, { padding: [[5, 0]], mode: 'reflect' }), [8], [2, 1, 2, 3, 2, 1, 2, 3]],
  [() => r.pad(ramp([1]), { padding: [[1, 1]], mode: 'reflect' }), [3], [1, 1, 1]],
  [() => r.pad(three, { padding: [[-1, 3]], mode: 'replicate' }), [5], [2, 3, 3, 3, 3]],
  [() => r.pad(three, { padding: [[1, 1]], mode: 'circular' }), [5], [3, 1, 2, 3, 1]],
  [() => r.pad(three, { padding: [[4, 0]], mode: 'circular' }), [7], [3, 1, 2, 3, 1, 2, 3]],
  [
    () => r.pixelShuffle(ramp([1, 8, 1, 1]), { upscaleFactor: 2, order: 'DCR' }),
    [1, 2, 2, 2],
    [1, 3, 5, 7, 2, 4, 6, 8],
  ],
  [() => r.pixelShuffle(ramp([1, 4, 1, 2]), { upscaleFactor: 2 }), [1, 1, 2, 4], [1, 3, 2, 4, 5, 7, 6, 8]],
  [
    () => r.pixelUnshuffle(ramp([1, 2, 2, 2]), { downscaleFactor: 2, layout: 'NHWC' }),
    [1, 1, 1, 8],
    [1, 3, 5, 7, 2, 4, 6, 8],
  ],
  [() => r.indexSelect(grid, index([-1], []), { axis: 1 }), [2], [3, 6]],
  [() => r.indexSelect(three, index([3, -4, 2 ** 32, 0], [2, 2])), [2, 2], [0, 0, 0, 1]],
  [() => r.gather(grid, index([1, 0], [1, 2], 'int32')), [1, 2], [4, 2]],
  [() => r.gatherNd(grid, index([1, -1, 0, 3, 1, -4], [3, 2])), [3], [6, 0, 0]],
  [() => r.gatherNd(grid, index([2, 0], [2, 1]), { batchDims: 1 }), [2], [3, 4]],
  [() => r.gatherNd(three, index([], [2, 0])), [2, 3], [1, 2, 3, 1, 2, 3]],
  [() => r.scatter(three, index([0, 0, 3]), ramp([4])), [3], [2, 2, 3]],
  [() => r.scatter(three, index([2, -1, 2]), three, { reduce: 'prod' }), [3], [1, 2, 18]],
  [() => r.scatterNd(grid, index([1], [1, 1]), ramp([1, 3]), { reduce: 'sum' }), [2, 3], [1, 2, 3, 5, 7, 9]],
  [() => r.scatterNd(grid, index([0, 3, 1, 2], [2, 2]), ramp([2])), [2, 3], [1, 2, 3, 4, 5, 2]],
])('%s', async (run, shape, values) => {
  expect(await read(run())).toEqual([shape, values]);
});

test.each(['float16', 'float64', 'int8', 'uint8', 'bool', 'int32', 'int64'])(
  '%s is moved as it is',
  async (dtype) => {
    const padded = r.pad(device.zeros([1], dtype), { padding: [[0, 1]], value: 1 });
    expect(await r.indexSelect(padded, index([1, 0])).read()).toEqual(
      await device.tensor([1, 0], [2], dtype).read(),
    );
  },
);

test('unknown sizes flow, and take what another input knows', () => {
  const spec = (...shape) => ({ shape, dtype: 'int32' });
  const x = spec(null, 8, null, 6);
  expect(inferShape(r.concatOp, { tensors: [x, spec(2, 1, null, null)] }, { axis: 1 }).y).toEqual(
    spec(2, 9, null, 6),
  );
  expect(inferShape(r.sliceOp, { x }, { axis: [2, 3], step: 4 }).y).toEqual(spec(null, 8, null, 2));
  expect(
    inferShape(
      r.padOp,
      { x },
      {
        padding: [
          [1, 1],
          [9, 0],
        ],
        mode: 'reflect',
      },
    ).y,
  ).toEqual(spec(null, 8, null, 15));
  expect(inferShape(r.pixelShuffleOp, { x }, { upscaleFactor: 2 }).y).toEqual(spec(null, 2, null, 12));
  expect(inferShape(r.gatherNdOp, { x, index: spec(5, 3) }).y).toEqual(spec(5, 6));
  expect(inferShape(r.splitOp, { x }, { sizes: [1, 2] }).parts).toEqual([
    spec(1, 8, null, 6),
    spec(2, 8, null, 6),
  ]);
});

test.each([
  ['INVALID_OPTION', /^transpose: axes must be different/, () => r.transpose(grid, { axes: [1, -1] })],
  ['INVALID_OPTION', /each axis of \[2, 3\] once/, () => r.transpose(grid, { axes: [0] })],
  ['INVALID_OPTION', /step must be an integer other than 0/, () => r.slice(grid, { step: 0 })],
  ['INVALID_OPTION', /end must be as long as start/, () => r.slice(grid, { start: [0, 0], end: [1] })],
  ['INVALID_OPTION', /axis must be from -2 to 1/, () => r.flip(grid, { axis: 2 })],
  ['INVALID_OPTION', /padding\[0\] must be \[before, after\]/, () => r.pad(grid, { padding: [1, 1] })],
  [
    'INVALID_OPTION',
    /that uint8 can hold/,
    () => r.pad(ramp([1], 'uint8'), { padding: [[1, 1]], value: -1 }),
  ],
  ['INVALID_ARGUMENT', /a list of tensors/, () => r.concat([])],
  ['DTYPE_MISMATCH', /tensors\[1\] must be float32/, () => r.concat([three, ramp([3], 'int32')])],
  ['DTYPE_MISMATCH', /index must be int32 or int64/, () => r.indexSelect(three, three)],
  ['SHAPE_MISMATCH', /tensors\[1\] must be \[\?, 3\]/, () => r.concat([grid, ramp([2, 2])])],
  ['SHAPE_MISMATCH', /add up to the axis's size of 3/, () => r.split(three, { sizes: [1, 1] })],
  ['SHAPE_MISMATCH', /does not broadcast/, () => r.expand(three, { shape: [2] })],
  ['SHAPE_MISMATCH', /crops more than/, () => r.pad(three, { padding: [[-2, -2]] })],
  ['SHAPE_MISMATCH', /axis 0 is empty/, () => r.pad(ramp([0]), { padding: [[1, 0]], mode: 'circular' })],
  ['SHAPE_MISMATCH', /no larger than/, () => r.gather(grid, index([0, 0, 0, 0], [1, 4]))],
  ['SHAPE_MISMATCH', /at most 1/, () => r.gatherNd(three, index([0, 0]))],
  ['SHAPE_MISMATCH', /updates must be \[1, 3\]/, () => r.scatterNd(grid, index([0], [1, 1]), three)],
  [
    'SHAPE_MISMATCH',
    /channels must be a multiple of 4/,
    () => r.pixelShuffle(ramp([1, 6, 1, 1]), { upscaleFactor: 2 }),
  ],
  ['TOO_LARGE', /at most 4096 parts/, () => r.split(device.zeros([5000]), { sizes: 1 })],
  ['TOO_LARGE', /at most/, () => r.tile(three, { repeats: [2 ** 30] })],
])('%s: %s', (code, message, run) => {
  expect(run).toThrow(coded(code, message));
});
