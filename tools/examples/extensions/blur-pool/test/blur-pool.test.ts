import assert from 'node:assert/strict';
import { test } from 'node:test';
import { vjp } from '@visionops/autograd';
import { conv2d } from '@visionops/conv2d';
import { createDevice, inferShape } from '@visionops/core';
import { pixelShuffle, pixelShuffleBackward, pixelShuffleOp } from 'pixel-shuffle';

const device = await createDevice();
const EIGHT = [0, 1, 2, 3, 4, 5, 6, 7];

test('channels become pixels, in either layout', async () => {
  const y = pixelShuffle(device.tensor(EIGHT, [1, 4, 1, 2]), { factor: 2 });
  const values: Float32Array = await y.read();
  assert.deepEqual(y.shape, [1, 1, 2, 4]);
  assert.deepEqual([...values], [0, 2, 1, 3, 4, 6, 5, 7]);

  const channelsLast = pixelShuffle(device.tensor(EIGHT, [1, 1, 1, 8]), { factor: 2, layout: 'NHWC' });
  assert.deepEqual(channelsLast.shape, [1, 2, 2, 2]);
  assert.deepEqual([...(await channelsLast.read())], [0, 4, 1, 5, 2, 6, 3, 7]);
});

test('inferShape keeps unknown sizes unknown', () => {
  const inferred = (...shape: (number | null)[]) =>
    inferShape(pixelShuffleOp, { x: { shape, dtype: 'float16' } }, { factor: 3 }).y;
  assert.deepEqual(inferred(null, 18, 5, null), { shape: [null, 2, 15, null], dtype: 'float16' });
  assert.deepEqual(inferred(1, null, 5, 5).shape, [1, null, 15, 15]);
});

test('the backward function adds to a target', async () => {
  const dy = device.tensor(EIGHT, [1, 1, 2, 4]);
  const sum = device.tensor(Array(8).fill(10), [1, 4, 1, 2]);
  pixelShuffleBackward({ dy }, { x: { add: sum } }, { factor: 2 });
  assert.deepEqual([...(await sum.read())], [10, 12, 11, 13, 14, 16, 15, 17]);
});

test('vjp passes through it to a convolution', async () => {
  const x = device.tensor([1, 100], [1, 1, 1, 2]);
  const weight = device.zeros([4, 1, 1, 1]);
  const { value, pull } = vjp(({ weight }) => pixelShuffle(conv2d(x, weight), { factor: 2 }), { weight });
  const gradients = pull(device.tensor(EIGHT, value.shape));
  // Each filter fills one corner of both 2 x 2 blocks: dy there, times 1 and times 100.
  assert.deepEqual([...(await gradients.weight.read())], [200, 301, 604, 705]);
});

test('bad calls get coded errors that name the operator', () => {
  const x = device.zeros([1, 6, 1, 1]);
  assert.throws(() => pixelShuffle(x, { factor: 2 }), {
    code: 'SHAPE_MISMATCH',
    message: "pixelShuffle: x's channels must be a multiple of 4 (factor squared), got 6",
  });
  assert.throws(() => pixelShuffleBackward({ dy: x }, { x: 'new' }, { factor: 2 }), {
    code: 'SHAPE_MISMATCH',
  });
  // @ts-expect-error: a misspelt option
  assert.throws(() => pixelShuffle(x, { facter: 2 }), { code: 'INVALID_OPTION', message: /mean 'factor'/ });
  // @ts-expect-error: not a float
  assert.throws(() => pixelShuffle(device.zeros([1, 4, 1, 1], 'int8'), { factor: 2 }), {
    code: 'DTYPE_MISMATCH',
  });
});
