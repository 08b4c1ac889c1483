import { createDevice } from '@visionops/core';
import { add, cast, clamp, elu, exp, gelu, logicalAnd, lt, mul, prelu, where } from '@visionops/elementwise';
import { expect, test } from 'vitest';

const device = await createDevice();
const [x, bytes] = [device.zeros([2, 3]), device.zeros([3], 'uint8')];

test.for([
  ['SHAPE_MISMATCH', 'add: the shapes do not broadcast: [2, 3] and [2]', () => add(x, device.zeros([2]))],
  ['DTYPE_MISMATCH', 'add: b must be float32, got uint8', () => add(x, bytes)],
  [
    'DTYPE_MISMATCH',
    'mul: b must be an integer from 0 to 255 to go with uint8, got 0.5',
    () => mul(bytes, 0.5),
  ],
  ['DTYPE_MISMATCH', 'lt: a must be an integer from 0 to 255 to go with uint8, got -1', () => lt(-1, bytes)],
  ['DTYPE_MISMATCH', 'clamp: max must be an integer from 0 to 255', () => clamp(bytes, { max: 256 })],
  ['DTYPE_MISMATCH', 'exp: x must be float32 or float64 or float16, got uint8', () => exp(bytes)],
  ['DTYPE_MISMATCH', 'logicalAnd: a must be bool, got uint8', () => logicalAnd(bytes, bytes)],
  ['DTYPE_MISMATCH', 'where: condition must be bool, got float32', () => where(x, x, 0)],
  ['INVALID_ARGUMENT', 'add: an input must be a tensor', () => add(1, 2)],
  ['INVALID_ARGUMENT', "add: b must be a tensor from device.tensor(), got '1'", () => add(x, '1')],
  ['INVALID_ARGUMENT', 'clamp: min must be a tensor', () => clamp(x, { min: [0] })],
  ['INVALID_OPTION', "clamp: min must be a number, got '0'", () => clamp(x, { min: '0' })],
  ['INVALID_OPTION', "cast: dtype must be 'float32' or", () => cast(x, { dtype: 'half' })],
  ['INVALID_OPTION', 'elu: alpha must be a finite number, got NaN', () => elu(x, { alpha: Number.NaN })],
  ['INVALID_OPTION', "did you mean 'approximate'?", () => gelu(x, { approximation: 'tanh' })],
  [
    'SHAPE_MISMATCH',
    'prelu: weight must be [3] (one for each channel), got [2]',
    () => prelu(x, device.zeros([2])),
  ],
])('%s: %s', ([code, message, call]) => {
  expect(call).toThrow(expect.objectContaining({ code, message: expect.stringContaining(message) }));
});
