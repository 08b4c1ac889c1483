import { createDevice, type ErrorCode, inferShape, OpError, type Spec } from '@visionops/core';
import { expect, test } from 'vitest';
import { scaleOp } from './scale.js';

const spec = (...shape: Spec['shape']): Spec => ({ shape, dtype: 'float32' });

test('null and -1 are unknown, and come back as null', () => {
  expect(inferShape(scaleOp, { x: spec(null, -1, 3) })).toEqual({ y: spec(null, null, 3) });
});

test('one input fills in what another leaves unknown', () => {
  expect(inferShape(scaleOp, { x: spec(null, 3), bias: spec(2, null) })).toEqual({ y: spec(2, 3) });
});

test('tensors serve as specs, among the options too', async () => {
  const bias = (await createDevice()).zeros([4]);
  expect(inferShape(scaleOp, { x: spec(null) }, { bias })).toEqual({ y: spec(4) });
  expect(inferShape(scaleOp, { x: bias })).toEqual({ y: spec(4) });
});

test.each<[ErrorCode, string, unknown, unknown?]>([
  ['SHAPE_MISMATCH', 'bias must be [?, 3] (like x), got [2, 4]', { x: spec(null, 3), bias: spec(2, 4) }],
  ['SHAPE_MISMATCH', 'bias must be [?] (like x), got [?, ?]', { x: spec(null), bias: spec(null, null) }],
  ['SHAPE_MISMATCH', 'x.shape must be sizes, null or -1, got [-2]', { x: spec(-2) }],
  [
    'DTYPE_MISMATCH',
    'x must be float32 or float64 or float16, got int8',
    { x: { shape: [null], dtype: 'int8' } },
  ],
  ['INVALID_ARGUMENT', 'x must be { shape, dtype }, got undefined', {}],
  ['INVALID_ARGUMENT', "unknown input 'bais'; did you mean 'bias'?", { x: spec(), bais: spec() }],
  ['INVALID_OPTION', 'factor must be a finite number, 0 or more, got -1', { x: spec(null) }, { factor: -1 }],
  [
    'TOO_LARGE',
    'y would be [65536, 65536], but a tensor holds at most 2147483647 elements',
    { x: spec(65536, null), bias: spec(null, 65536) },
  ],
])('inferShape refuses with %s: %s', (code, message, inputs, options?) => {
  expect(() => inferShape(scaleOp, inputs as never, options as never)).toThrow(
    new OpError(code, `scale: ${message}`),
  );
});

test('inferShape refuses a function in place of its definition', () => {
  expect(() => inferShape((() => {}) as never, {})).toThrow(
    new OpError(
      'INVALID_ARGUMENT',
      'inferShape: operator must be a definition such as conv2dOp, got a function',
    ),
  );
});

test('comparing errors in these tests compares their codes', () => {
  expect(new OpError('ALIASED', 'same')).not.toEqual(new OpError('DISPOSED', 'same'));
  expect(() => inferShape(scaleOp, {})).not.toThrow(
    new OpError('ALIASED', 'scale: x must be { shape, dtype }, got undefined'),
  );
});
