import { type Conv2dOptions, conv2dBackwardOp, conv2dOp } from '@visionops/conv2d';
import { type ErrorCode, inferShape, OpError, type Spec } from '@visionops/core';
import { expect, test } from 'vitest';

const spec = (...shape: Spec['shape']): Spec => ({ shape, dtype: 'float32' });
const int8 = ({ shape }: Spec): Spec => ({ shape, dtype: 'int8' });
const x = spec(1, 4, 8, 8);
const weight = spec(6, 4, 3, 3);
const unknown = spec(null, null, null, null);

test.each<[Record<string, Spec>, Conv2dOptions, Spec]>([
  [{}, { stride: 2, padding: 1 }, spec(1, 6, 4, 4)],
  [{ x: spec(null, null, null, 8) }, {}, spec(null, 6, null, 6)],
  [
    { x: spec(null, 9, 7, 4), weight: spec(3, 1, 2, 6) },
    { layout: 'NHWC', weightLayout: 'HWIO', groups: 2 },
    spec(null, 7, 7, 6),
  ],
  [{ weight: unknown }, {}, spec(1, null, null, null)],
  [{ weight: unknown }, { padding: 'same', stride: 3 }, spec(1, null, 3, 3)],
  [{ weight: unknown }, { outChannels: 5, kernelSize: [1, 3] }, spec(1, 5, 8, 6)],
  [{ weight: unknown, bias: spec(7), residual: spec(null, null, 2, null) }, {}, spec(1, 7, 2, null)],
  [{ x: int8(x), weight: int8(weight) }, {}, { shape: [1, 6, 6, 6], dtype: 'int32' }],
])('infers %j with %j', (inputs, options, y) => {
  expect(inferShape(conv2dOp, { x, weight, ...inputs }, options)).toEqual({ y });
});

test('infers every gradient', () => {
  const dy = spec(2, 6, 6, 6);
  expect(inferShape(conv2dBackwardOp, { dy, x: spec(null, 4, 8, 8), weight })).toEqual({
    x: spec(2, 4, 8, 8),
    weight,
    bias: spec(6),
    residual: dy,
  });
});

const POSITIVE = 'must be an integer from 1 to 2147483647, got';
const ACTIVATION =
  "activation must be 'relu', 'relu6', 'sigmoid', 'tanh', 'silu', 'gelu', 'geluTanh', 'hardSwish', 'hardSigmoid', 'selu', " +
  '{ leakyRelu: slope }, { clamp: [low, high] } or { prelu: tensor }, got';

test.each<[object, string]>([
  [{ strides: 2 }, "unknown option 'strides'; did you mean 'stride'?"],
  [{ stride: 0 }, `stride ${POSITIVE} 0`],
  [{ stride: [1, 1, 2, 2] }, 'stride must be a number or [height, width], got [1, 1, 2, 2]'],
  [{ dilation: [1, 1.5] }, `dilation ${POSITIVE} 1.5`],
  [{ groups: NaN }, `groups ${POSITIVE} NaN`],
  [{ padding: { top: -1 } }, 'padding.top must be an integer from 0 to 2147483647, got -1'],
  [{ padding: { botom: 1 } }, "unknown padding side 'botom'; did you mean 'bottom'?"],
  [{ padding: 'full' }, "padding must be 'valid' or 'same' or 'same-lower', got 'full'"],
  [
    { padding: [1, 2, 3, 4] },
    'padding must be { top, bottom, left, right } for four sides, as frameworks order them differently, got [1, 2, 3, 4]',
  ],
  [{ layout: 'CHWN' }, "layout must be 'NCHW' or 'NHWC', got 'CHWN'"],
  [
    { weightLayout: 'OIHH' },
    "weightLayout must be the letters O, I, H and W in some order, such as 'OIHW', got 'OIHH'",
  ],
  [{ activation: 'swish' }, `${ACTIVATION} 'swish'`],
  [{ activation: { leakyRelu: 1, clamp: [0, 1] } }, `${ACTIVATION} { leakyRelu: 1, clamp: [0, 1] }`],
  [{ activation: { leakyRelu: -1 } }, 'activation.leakyRelu must be a finite number, 0 or more, got -1'],
  [{ activation: { clamp: [1, 0] } }, 'activation.clamp must be [low, high] with low <= high, got [1, 0]'],
])('refuses the options %j', (options, message) => {
  expect(() => inferShape(conv2dOp, { x, weight }, options)).toThrow(
    new OpError('INVALID_OPTION', `conv2d: ${message}`),
  );
});

const SOURCE = '(weight [6, 4, 3, 3] as OIHW, groups 1)';

test.each<[ErrorCode, string, Record<string, Spec>, Conv2dOptions?]>([
  ['SHAPE_MISMATCH', 'x must have 4 dimensions, [N, C, H, W], got [4, 8, 8]', { x: spec(4, 8, 8) }],
  ['SHAPE_MISMATCH', 'weight must have 4 dimensions, [O, I, H, W], got [6]', { weight: spec(6) }],
  ['SHAPE_MISMATCH', `x must have 4 channels ${SOURCE}, got 8 in NHWC [1, 4, 8, 8]`, {}, { layout: 'NHWC' }],
  ['SHAPE_MISMATCH', `outChannels must be 6 ${SOURCE}, got 5`, {}, { outChannels: 5 }],
  ['SHAPE_MISMATCH', "kernelSize must be the weight's [3, 3], got [3, 1]", {}, { kernelSize: [3, 1] }],
  ['SHAPE_MISMATCH', 'weight must have a tap, got a kernel of [0, 3]', { weight: spec(6, 4, 0, 3) }],
  [
    'SHAPE_MISMATCH',
    'groups must divide the 6 output channels, got 4',
    { weight: spec(6, 1, 3, 3) },
    { groups: 4 },
  ],
  ['SHAPE_MISMATCH', 'groups must divide the 4 input channels, got 3', { weight: unknown }, { groups: 3 }],
  ['SHAPE_MISMATCH', 'bias must be [6] (one per output channel), got [4]', { bias: spec(4) }],
  ['SHAPE_MISMATCH', 'residual must be [1, 6, 6, 6] (the shape of y), got [1, 4, 8, 8]', { residual: x }],
  [
    'SHAPE_MISMATCH',
    "x's padded width must be at least the kernel's span of 9, got 8",
    {},
    { dilation: [1, 4] },
  ],
  ['DTYPE_MISMATCH', 'weight must be float32, got int8', { weight: int8(weight) }],
  [
    'DTYPE_MISMATCH',
    'bias must be int32, got int8',
    { x: int8(x), weight: int8(weight), bias: int8(spec(6)) },
  ],
  [
    'DTYPE_MISMATCH',
    'an activation needs a float dtype, got int8',
    { x: int8(x), weight: int8(weight) },
    { activation: 'relu' },
  ],
  [
    'TOO_LARGE',
    'y would be [1, 6, 20006, 20006], but a tensor holds at most 2147483647 elements',
    {},
    { padding: 10_000 },
  ],
  [
    'TOO_LARGE',
    "the dilated kernel's height is 2147483649, past 2147483647",
    {},
    { dilation: 2 ** 30, padding: 'same' },
  ],
])('refuses with %s: %s', (code, message, inputs, options?) => {
  expect(() => inferShape(conv2dOp, { x, weight, ...inputs }, options)).toThrow(
    new OpError(code, `conv2d: ${message}`),
  );
});
