import { createDevice } from '@visionops/core';
import { any, argmax, cumsum, norm, sum, topk } from '@visionops/reduce';
import { expect, test } from 'vitest';

const device = await createDevice();
const x = device.zeros([2, 3]);

test.for([
  [
    'INVALID_OPTION',
    'sum: axis must be from -2 to 1, for a tensor of rank 2, got 2',
    () => sum(x, { axis: 2 }),
  ],
  ['INVALID_OPTION', 'sum: axis must be different axes, got [1, -1]', () => sum(x, { axis: [1, -1] })],
  ['INVALID_OPTION', "did you mean 'keepDims'?", () => sum(x, { keepdim: true })],
  ['INVALID_OPTION', 'argmax: axis must be an integer, got [0]', () => argmax(x, { axis: [0] })],
  ['INVALID_OPTION', 'cumsum: axis must be an integer, got undefined', () => cumsum(x)],
  [
    'SHAPE_MISMATCH',
    'argmax: x has no elements to choose from',
    () => argmax(device.zeros([2, 0]), { axis: 1 }),
  ],
  ['SHAPE_MISMATCH', "topk: k must be at most the axis's size of 3, got 4", () => topk(x, { k: 4 })],
  ['DTYPE_MISMATCH', 'any: x must be bool, got float32', () => any(x)],
  ['DTYPE_MISMATCH', 'norm: x must be float32 or', () => norm(device.zeros([1], 'int32'))],
])('%s: %s', ([code, message, call]) => {
  expect(call).toThrow(expect.objectContaining({ code, message: expect.stringContaining(message) }));
});
