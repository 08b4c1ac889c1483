import assert from 'node:assert/strict';
import { test } from 'node:test';
import { vjp } from '@visionops/autograd';
import { conv2d } from '@visionops/conv2d';
import { createDevice, inferShape } from '@visionops/core';
import { blurPool2d, blurPool2dOp } from 'blur-pool';

const device = await createDevice();
const TWO_ROWS = [0, 8, 16, 24, 0, 0, 0, 0];

test('it blurs and takes every second pixel, in either layout', async () => {
  const y = blurPool2d(device.tensor(TWO_ROWS, [1, 1, 2, 4]));
  const values: Float32Array = await y.read();
  assert.deepEqual(y.shape, [1, 1, 1, 2]);
  assert.deepEqual([...values], [2, 8]);

  const channelsLast = blurPool2d(device.tensor(TWO_ROWS, [1, 2, 2, 2]), { layout: 'NHWC' });
  assert.deepEqual(channelsLast.shape, [1, 1, 1, 2]);
  assert.deepEqual([...(await channelsLast.read())], [4, 8]);
});

test('a flat image stays flat up to its edges', async () => {
  const y = blurPool2d(device.tensor(Array(9).fill(5), [1, 1, 3, 3]), { stride: 1 });
  assert.deepEqual([...(await y.read())], Array(9).fill(5));
});

test('inferShape keeps unknown sizes unknown', () => {
  const { y } = inferShape(blurPool2dOp, { x: { shape: [null, 3, 5, null], dtype: 'float16' } });
  assert.deepEqual(y, { shape: [null, 3, 3, null], dtype: 'float16' });
});

test('vjp derives its gradient, and passes through it to a convolution', async () => {
  const inputs = { x: device.tensor(TWO_ROWS, [1, 1, 2, 4]), weight: device.tensor([8], [1, 1, 1, 1]) };
  const { value, pull } = vjp(({ x, weight }) => blurPool2d(conv2d(x, weight)), inputs);
  const gradients = pull(device.tensor([1, 10], value.shape));
  assert.deepEqual([...(await gradients.weight.read())], [82]);
  assert.deepEqual([...(await gradients.x.read())], [2, 12, 20, 10, 2, 12, 20, 10]);
});

test('bad calls get coded errors that name the operator', () => {
  const x = device.zeros([1, 1, 1, 4]);
  assert.throws(() => blurPool2d(x), {
    code: 'SHAPE_MISMATCH',
    message: "blurPool2d: x's height and width must be at least 2, got 1",
  });
  // @ts-expect-error: a misspelt option
  assert.throws(() => blurPool2d(x, { strid: 2 }), { code: 'INVALID_OPTION', message: /mean 'stride'/ });
  // @ts-expect-error: not a float
  assert.throws(() => blurPool2d(device.zeros([1, 1, 2, 2], 'int8')), { code: 'DTYPE_MISMATCH' });
});
