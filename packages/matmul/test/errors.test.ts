import { createDevice } from '@visionops/core';
import { linear, matmul } from '@visionops/matmul';
import { expect, test } from 'vitest';

const device = await createDevice();
const zeros = (...shape) => device.zeros(shape);
const x = zeros(2, 3);

test.for([
  ['SHAPE_MISMATCH', 'a [2, 3] and b [2, 3] must have one size to sum over, got 3 and 2', () => matmul(x, x)],
  [
    'SHAPE_MISMATCH',
    'matmul: the batch sizes do not broadcast',
    () => matmul(zeros(2, 1, 1), zeros(3, 1, 1)),
  ],
  ['SHAPE_MISMATCH', 'matmul: b must have 1 or more dimensions', () => matmul(x, zeros())],
  ['SHAPE_MISMATCH', 'linear: weight must have 2 dimensions, [out, in]', () => linear(x, zeros(3))],
  ['SHAPE_MISMATCH', '[3] does not broadcast to [2, 2]', () => linear(x, x, { bias: zeros(3) })],
  [
    'DTYPE_MISMATCH',
    'linear: weight must be float32, got int8',
    () => linear(x, device.zeros([1, 3], 'int8')),
  ],
])('%s: %s', ([code, message, call]) => {
  expect(call).toThrow(expect.objectContaining({ code, message: expect.stringContaining(message) }));
});
