import {
  type Conv2dTransposeOptions,
  conv2dTranspose,
  conv2dTransposeBackward,
  conv2dTransposeBackwardOp,
  conv2dTransposeOp,
} from '@visionops/conv2d-transpose';
import { createDevice, type ErrorCode, inferShape, OpError, type Spec } from '@visionops/core';
import { expect, test } from 'vitest';

const device = await createDevice();
const row = (...values: number[]) => device.tensor(values, [1, 1, 1, values.length]);
/** Each decimal digit of a result shows the tap that one input came through. */
const x = row(1, 10);
const weight = row(1, 2, 3);
const stride = [1, 2] as const;

test.each<[Conv2dTransposeOptions<'float32'>, number[]]>([
  [{}, [1, 12, 23, 30]],
  [{ stride }, [1, 2, 13, 20, 30]],
  [{ dilation: 2 }, [1, 10, 2, 20, 3, 30]],
  [{ stride, padding: [0, 1] }, [2, 13, 20]],
  [{ stride, padding: { left: 2 } }, [13, 20, 30]],
  [{ stride, outputPadding: [0, 1] }, [1, 2, 13, 20, 30, 0]],
  [{ stride, padding: [0, 1], outputPadding: [0, 1] }, [2, 13, 20, 30]],
  [{ stride, padding: [0, 1], outputSize: [1, 4] }, [2, 13, 20, 30]],
  [{ stride, padding: 'same' }, [1, 2, 13, 20]],
  [{ stride, padding: 'same-lower' }, [2, 13, 20, 30]],
  [{ stride, padding: 'same', outputSize: [1, 3] }, [2, 13, 20]],
  [{ bias: device.tensor([-15], [1]), residual: row(0, 5, 0, 0), activation: 'relu' }, [0, 2, 8, 15]],
])('spreads with %j', async (options, values) => {
  expect([...(await conv2dTranspose(x, weight, options).read())]).toEqual(values);
});

test('the weight leads with its input channels, unless weightLayout says otherwise', async () => {
  const [pixel, matrix] = [x.reshape([1, 2, 1, 1]), device.tensor([1, 2, 3, 4], [2, 2, 1, 1])];
  expect([...(await conv2dTranspose(pixel, matrix).read())]).toEqual([31, 42]);
  expect([...(await conv2dTranspose(pixel, matrix, { weightLayout: 'OIHW' }).read())]).toEqual([21, 43]);
  expect([...(await conv2dTranspose(pixel, matrix, { groups: 2 }).read())]).toEqual([1, 2, 30, 40]);
});

test('gradients are new, written or added', async () => {
  const want = { x: { write: row(NaN, NaN) }, weight: { add: row(100, 100, 100) }, bias: 'new' } as const;
  const gradients = conv2dTransposeBackward({ dy: row(1, 2, 3, 4, 5), x, weight }, want, { stride });
  expect([...(await gradients.x.read())]).toEqual([14, 26]);
  expect([...(await gradients.weight.read())]).toEqual([131, 142, 153]);
  expect([...(await gradients.bias.read())]).toEqual([15]);
});

const spec = (...shape: Spec['shape']): Spec => ({ shape, dtype: 'float32' });
const specs = { x: spec(null, 4, null, 5), weight: spec(4, 3, 3, 3) };

test.each<[Conv2dTransposeOptions, Spec]>([
  [{ stride: 2, groups: 2 }, spec(null, 6, null, 11)],
  [{ stride: 2, padding: 'same' }, spec(null, 3, null, 10)],
  [{ stride: 2, outputSize: [40, 12] }, spec(null, 3, 40, 12)],
  [{ dilation: 3, outputPadding: 2 }, spec(null, 3, null, 13)],
])('infers with %j', (options, y) => {
  expect(inferShape(conv2dTransposeOp, specs, options)).toEqual({ y });
});

test('infers every gradient', () => {
  const dy = spec(null, 3, null, 7);
  expect(inferShape(conv2dTransposeBackwardOp, { dy, ...specs })).toEqual({
    ...specs,
    bias: spec(3),
    residual: dy,
  });
});

test.each<[ErrorCode, string, Conv2dTransposeOptions]>([
  [
    'INVALID_OPTION',
    'outputPadding must be below max(stride, dilation), which is [1, 2], got [1, 1]',
    { stride, outputPadding: 1 },
  ],
  [
    'INVALID_OPTION',
    'outputPadding cannot be given with outputSize, which sets the size itself',
    { outputPadding: 0, outputSize: 7 },
  ],
  [
    'INVALID_OPTION',
    "outputPadding cannot be given with padding 'same', which sets the size itself",
    { outputPadding: 0, padding: 'same' },
  ],
  [
    'SHAPE_MISMATCH',
    "outputSize's width must be from 11 to 12 for x's 5, got 13",
    { stride, outputSize: 13 },
  ],
  [
    'SHAPE_MISMATCH',
    "outputSize's width must be from 9 to 10 for x's 5, got 8",
    { stride, padding: 'same', outputSize: 8 },
  ],
  ['SHAPE_MISMATCH', "y's width must be at least 1, but x's 5 and the padding leave -1", { padding: 4 }],
  ['SHAPE_MISMATCH', 'groups must divide the 4 input channels, got 3', { groups: 3 }],
])('refuses with %s: %s', (code, message, options) => {
  expect(() => inferShape(conv2dTransposeOp, specs, options)).toThrow(
    new OpError(code, `conv2dTranspose: ${message}`),
  );
});

test('refuses integers', () => {
  const whole = device.zeros([1, 1, 1, 1], 'int32');
  // @ts-expect-error the type refuses them too
  expect(() => conv2dTranspose(whole, whole)).toThrow(
    new OpError('DTYPE_MISMATCH', 'conv2dTranspose: x must be float32 or float64 or float16, got int32'),
  );
});
