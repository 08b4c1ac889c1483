import { createDevice } from '@visionops/core';
import { batchNorm, groupNorm, instanceNorm, layerNorm, softmax } from '@visionops/normalization';
import { expect, test } from 'vitest';

const device = await createDevice();
const [x, four] = [device.zeros([1, 4, 3]), device.zeros([4])];

test.for([
  ['SHAPE_MISMATCH', 'batchNorm: mean must be [3]', () => batchNorm(x, four, four, { layout: 'NHWC' })],
  ['SHAPE_MISMATCH', 'batchNorm: x must have 2 or more dimensions', () => batchNorm(four, four, four)],
  [
    'SHAPE_MISMATCH',
    "groupNorm: groups must divide x's 4 channels, got 3",
    () => groupNorm(x, { groups: 3 }),
  ],
  ['SHAPE_MISMATCH', 'instanceNorm: x must have pixels', () => instanceNorm(device.zeros([1, 4]))],
  ['SHAPE_MISMATCH', 'layerNorm: weight must be [3]', () => layerNorm(x, { weight: four })],
  [
    'DTYPE_MISMATCH',
    'bias must be float32, got float16',
    () => instanceNorm(x, { bias: device.zeros([4], 'float16') }),
  ],
  ['DTYPE_MISMATCH', 'softmax: x must be float32 or', () => softmax(device.zeros([1], 'int32'))],
  ['INVALID_OPTION', 'softmax: axis must be one axis or more', () => softmax(x, { axis: [] })],
  ['INVALID_OPTION', 'layerNorm: eps must be a finite number, 0 or more', () => layerNorm(x, { eps: -1 })],
])('%s: %s', ([code, message, call]) => {
  expect(call).toThrow(expect.objectContaining({ code, message: expect.stringContaining(message) }));
});
