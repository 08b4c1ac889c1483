import { type Activation, conv2d, conv2dBackward } from '@visionops/conv2d';
import { createDevice, OpError } from '@visionops/core';
import { expect, test } from 'vitest';

const device = await createDevice();
const row = (...values: number[]) => device.tensor(values, [1, 1, 1, values.length]);
const saved = { dy: row(1, 10), x: row(1, 2, 3), weight: row(4, 5) };

test('every gradient, whether new, written or added', async () => {
  const gradients = conv2dBackward(saved, {
    x: 'new',
    weight: { add: row(100, 200) },
    bias: { write: device.tensor([NaN], [1]) },
    residual: 'new',
  });
  expect([...(await gradients.x.read())]).toEqual([4, 45, 50]);
  expect([...(await gradients.weight.read())]).toEqual([121, 232]);
  expect([...(await gradients.bias.read())]).toEqual([11]);
  expect([...(await gradients.residual.read())]).toEqual([1, 10]);
});

test.each<[Activation, number[]]>([
  ['relu', [0, 0, 8, 8]],
  [{ leakyRelu: 0.25 }, [2, 2, 8, 8]],
  [{ clamp: [0, 1] }, [0, 0, 8, 0]],
  ['sigmoid', [-16, 0, 2, 0]],
])('the derivative of %j is taken from y', async (activation, values) => {
  const tensors = { dy: row(8, 8, 8, 8), x: row(0, 0, 0, 0), weight: row(1), y: row(-1, 0, 0.5, 1) };
  expect([...(await conv2dBackward(tensors, { x: 'new' }, { activation }).x.read())]).toEqual(values);
});

test('a clamp whose bounds float32 must round still stops the gradient', async () => {
  const options = { activation: { clamp: [0.1, 0.7] } } as const;
  const [x, weight] = [row(0, 0.5, 1), row(1)];
  const y = conv2d(x, weight, options);
  const { x: dx } = conv2dBackward({ dy: row(1, 1, 1), x, weight, y }, { x: 'new' }, options);
  expect([...(await dx.read())]).toEqual([0, 1, 0]);
});

test('an empty batch gives a zero weight gradient', async () => {
  const empty = { dy: device.zeros([0, 1, 1, 2]), x: device.zeros([0, 1, 1, 3]), weight: saved.weight };
  expect([...(await conv2dBackward(empty, { weight: { write: row(7, 7) } }).weight.read())]).toEqual([0, 0]);
});

test('a backward call checks what was saved', () => {
  expect(() => conv2dBackward(saved, { x: 'new' }, { activation: 'relu' })).toThrow(
    new OpError(
      'INVALID_ARGUMENT',
      "conv2dBackward: y, the forward's result, is needed to differentiate the activation",
    ),
  );
  expect(() => conv2dBackward({ ...saved, dy: row(1) }, { x: 'new' })).toThrow(
    new OpError(
      'SHAPE_MISMATCH',
      'conv2dBackward: dy must be [1, 1, 1, 2] (the shape of y), got [1, 1, 1, 1]',
    ),
  );
  const whole = device.zeros([1, 1, 1, 1], 'int32');
  expect(() => conv2dBackward({ dy: whole, x: whole, weight: whole } as never, { x: 'new' })).toThrow(
    new OpError('DTYPE_MISMATCH', 'conv2dBackward: x must be float32 or float64 or float16, got int32'),
  );
});
