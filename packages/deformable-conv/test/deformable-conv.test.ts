import { createDevice, type ErrorCode, inferShape, OpError, type Spec } from '@visionops/core';
import {
  type DeformableConv2dOptions,
  deformableConv2d,
  deformableConv2dBackward,
  deformableConv2dBackwardOp,
  deformableConv2dOp,
} from '@visionops/deformable-conv';
import { expect, test } from 'vitest';

const device = await createDevice();
const pixel = (...channels: number[]) => device.tensor(channels, [1, channels.length, 1, 1]);
const x = device.tensor([4, 8, 16, 32], [1, 1, 2, 2]);
/** With a 1x1 kernel this leaves one tap, at the image's first pixel. */
const stride = 2;

test.each([
  [0, 0, 4],
  [1, 0, 16],
  [0, 1, 8],
  [0.5, 0.5, 15],
  [-0.25, 0, 3],
  [1, 1.75, 8],
  [-1, 0, 0],
  [0, 2, 0],
  [NaN, 0, 0],
  [0, -Infinity, 0],
  [2 ** 32, 0, 0],
])('the offset (%d, %d) samples %d', async (down, right, value) => {
  expect([...(await deformableConv2d(x, pixel(down, right), pixel(1), { stride }).read())]).toEqual([value]);
});

test('the mask is a plain factor, applied before the epilogue', async () => {
  const options = { stride, mask: pixel(-3), bias: device.tensor([2], [1]), activation: { leakyRelu: 0.5 } };
  expect([...(await deformableConv2d(x, pixel(0, 0), pixel(1), options).read())]).toEqual([-5]);
});

test('each deformable group moves its own input channels', async () => {
  const y = deformableConv2d(x.reshape([1, 2, 1, 2]), pixel(0, 1, 0, 0), pixel(100, 1), {
    stride,
    im2colStep: 7,
  });
  expect([...(await y.read())]).toEqual([816]);
});

test('every gradient, whether new, written or added', async () => {
  const gradients = deformableConv2dBackward(
    { dy: pixel(2), x, offset: pixel(0.5, 0.5), weight: pixel(3) },
    { x: 'new', offset: { add: pixel(1000, 1000) }, weight: 'new', mask: { write: pixel(NaN) }, bias: 'new' },
    { stride, mask: pixel(0.5) },
  );
  expect([...(await gradients.x.read())]).toEqual([0.75, 0.75, 0.75, 0.75]);
  expect([...(await gradients.offset.read())]).toEqual([1054, 1030]);
  expect([...(await gradients.weight.read())]).toEqual([15]);
  expect([...(await gradients.mask.read())]).toEqual([90]);
  expect([...(await gradients.bias.read())]).toEqual([2]);
});

test.each([
  ['looks right and down from a whole position', 0, [12, 4]],
  ['stays in its own cell for a tiny negative offset', -1e-30, [12, 4]],
  ['is zero at exactly -1', -1, [0, 0]],
])('the offset gradient %s', async (_, right, expected) => {
  const saved = { dy: pixel(1), x, offset: pixel(0, right), weight: pixel(1) };
  const { offset } = deformableConv2dBackward(saved, { offset: 'new' }, { stride });
  expect([...(await offset.read())]).toEqual(expected);
});

test('there is no mask gradient without a mask', () => {
  const saved = { dy: pixel(1), x, offset: pixel(0, 0), weight: pixel(1) };
  const message = 'want.mask is no gradient of this call, which has x, weight, bias, residual, offset';
  expect(() => deformableConv2dBackward(saved, { mask: 'new' }, { stride })).toThrow(
    new OpError('INVALID_OPTION', `deformableConv2dBackward: ${message}`),
  );
});

const spec = (...shape: Spec['shape']): Spec => ({ shape, dtype: 'float32' });
const specs = { x: spec(1, 4, 34, 34), offset: spec(1, 18, 32, 32), weight: spec(5, 4, 3, 3) };

test("the offset and the mask fill in x's unknown sizes", () => {
  const inputs = {
    x: spec(null, 4, null, null),
    offset: spec(2, null, 7, null),
    mask: spec(null, 18, null, 9),
  };
  expect(inferShape(deformableConv2dOp, { ...specs, ...inputs })).toEqual({ y: spec(2, 5, 7, 9) });
});

test('infers every gradient', () => {
  const [dy, mask] = [spec(1, 5, 32, 32), spec(1, 9, 32, 32)];
  const gradients = inferShape(deformableConv2dBackwardOp, { dy, mask, ...specs });
  expect(gradients).toEqual({ ...specs, mask, bias: spec(5), residual: dy });
});

const TAPS = 'x 3 x 3 taps, at the output size), got';

test.each<[ErrorCode, string, Record<string, Spec>, DeformableConv2dOptions?]>([
  [
    'SHAPE_MISMATCH',
    `offset must be [1, 18, 32, 32] (2 x 1 group ${TAPS} [1, 18, 34, 34]`,
    { offset: spec(1, 18, 34, 34) },
  ],
  [
    'SHAPE_MISMATCH',
    `offset must be [1, ?, 32, 32] (2 x ? groups ${TAPS} [1, ?, 34, 34]`,
    { offset: spec(1, null, 34, 34) },
  ],
  [
    'SHAPE_MISMATCH',
    `offset must be [1, 36, 32, 32] (2 x 2 groups ${TAPS} [1, 18, 32, 32]`,
    {},
    { deformableGroups: 2 },
  ],
  ['SHAPE_MISMATCH', `mask must be [1, 9, 32, 32] (1 group ${TAPS} [1, 18, 32, 32]`, { mask: specs.offset }],
  [
    'SHAPE_MISMATCH',
    'offset must have a multiple of 18 channels (2 x 9 taps per group), got 27',
    { offset: spec(1, 27, 32, 32) },
  ],
  [
    'SHAPE_MISMATCH',
    'offset must have 2 channels per group and tap, got none',
    { offset: spec(1, 0, 32, 32) },
  ],
  [
    'SHAPE_MISMATCH',
    "offset's 3 groups must divide x's channels, got 4 channels",
    { offset: spec(1, 54, 32, 32) },
  ],
  [
    'DTYPE_MISMATCH',
    'offset must be float32, got float16',
    { offset: { ...specs.offset, dtype: 'float16' } },
  ],
  ['INVALID_OPTION', 'im2colStep must be an integer from 1 to 2147483647, got 0', {}, { im2colStep: 0 }],
])('refuses with %s: %s', (code, message, inputs, options?) => {
  const infer = () => inferShape(deformableConv2dOp, { ...specs, ...inputs }, options);
  expect(infer).toThrow(new OpError(code, `deformableConv2d: ${message}`));
});
