import { vjp } from '@visionops/autograd';
import { conv2d } from '@visionops/conv2d';
import type { Tensor } from '@visionops/core';
import { roiAlign, roiPool } from '@visionops/roi-pooling';
import { temporalShift } from '@visionops/temporal-shift';
import { describe, expect, test } from 'vitest';
import { device, expectRefusal, own, row, take } from './support.js';

type X = Tensor<'float32'>;

const square = ({ x }: { x: X }) => conv2d(x, x);

describe('the tape holds', () => {
  const weight = () => device.zeros([1, 1, 1, 1]);
  const boxes = () => device.zeros([1, 5]);

  // In elements: x has 100, a weight 1, and the boxes 5.
  test.each<[string, (x: X) => X, number]>([
    [
      'x and the weight of a convolution',
      (x) => conv2d(x, weight(), { residual: device.zeros(x.shape) }),
      101,
    ],
    ['its y too, given an activation', (x) => conv2d(x, weight(), { activation: 'relu' }), 201],
    ["roiPool's boxes and argmax, but not x", (x) => roiPool(x, boxes(), { outputSize: 2 }), 9],
    ["roiAlign's boxes", (x) => roiAlign(x, boxes(), { outputSize: 2 }), 5],
    ['nothing of a shift', (x) => temporalShift(x, { segments: 1 }), 0],
    ['nothing of a call that the value does not need', (x) => [conv2d(x, weight()), x][1], 0],
    ['nothing of a call on constants', () => conv2d(weight(), weight()), 0],
  ])('%s', (_, layer, elements) => {
    const x = device.zeros([1, 1, 10, 10]);
    using tape = vjp(({ x }) => layer(x), { x });
    x.dispose();
    tape.value.dispose();
    expect(device.memory().liveBytes).toBe(4 * elements);
  });
});

test('saved tensors and inner gradients are freed step by step', () => {
  const [x, w] = [own(device.zeros([1, 1, 1, 100])), row(1)];
  const images: number[] = [];
  const count = () => void images.push(Math.floor(device.memory().liveBytes / 400));
  device.register({ op: 'conv2dBackward@1', backend: 'reference', plan: () => count });
  const { value, pull } = vjp(({ x }) => [w, w, w, w].reduce((y, weight) => conv2d(y, weight), x), { x });
  value.dispose();
  own(pull(x).x);
  // Each call sees x, the layer inputs still to be used, and its own dy and dx. The first dy is x.
  expect(images).toEqual([5, 5, 4, 3]);
});

test('fn may dispose and scope what it likes, its arguments included', async () => {
  const x = row(3);
  const { value, pull } = vjp(
    ({ x }) => {
      using fourth = device.scope(() => square({ x: square({ x }) }));
      x.dispose();
      return square({ x: fourth });
    },
    { x },
  );
  expect(await take({ value, dx: pull(row(1)).x, x })).toEqual({ value: [3 ** 8], dx: [8 * 3 ** 7], x: [3] });
});

test('the inputs and the value may be disposed before pull', async () => {
  const x = row(3);
  const { value, pull } = vjp(({ x }) => conv2d(x, x, { activation: 'relu' }), { x });
  x.dispose();
  value.dispose();
  expect(await take(pull(row(1)))).toEqual({ x: [6] });
});

test('what fn makes is disposed, but a read that it started still arrives', async () => {
  let inner: X | undefined;
  let read: Promise<Float32Array> | undefined;
  using tape = vjp(
    (inputs) => {
      inner = square(inputs);
      read = inner.read();
      return square({ x: inner });
    },
    { x: row(3) },
  );
  own(tape.value);
  expectRefusal(() => inner?.read(), 'DISPOSED', 'disposed');
  expect(await read).toEqual(Float32Array.of(9));
});

test('a tape ends with the scope around it, unless the scope returns pull', async () => {
  const x = row(3);
  const kept = device.scope(() => device.scope(() => ({ pull: vjp(square, { x }).pull })).pull);
  expect(await take(kept(row(1)))).toEqual({ x: [6] });

  let dropped = kept;
  device.scope(() => {
    dropped = vjp(square, { x }).pull;
  });
  expectRefusal(() => dropped(row(1)), 'DISPOSED', 'the x that conv2d saved has been disposed');
});

test('pull runs once, and not after dispose, which leaves the value', async () => {
  const [used, disposed] = [vjp(square, { x: row(3) }), vjp(square, { x: row(3) })];
  own(used.pull(own(used.value)).x);
  used.dispose();
  expectRefusal(() => used.pull(row(1)), 'DISPOSED', 'freed by an earlier pull');
  disposed.dispose();
  disposed.dispose();
  expectRefusal(() => disposed.pull(row(1)), 'DISPOSED', 'the tape has been disposed');
  expect(await take({ value: disposed.value })).toEqual({ value: [9] });
});

test('a throw from fn passes through, frees everything and ends the recording', async () => {
  const error = new Error('from fn');
  const failing = (inputs: { x: X }): X => {
    square({ x: square(inputs) });
    throw error;
  };
  expect(() => vjp(failing, { x: row(3) })).toThrow(error);
  const { value, pull } = vjp(square, { x: row(3) });
  expect(await take(pull(own(value)))).toEqual({ x: [54] });
});

test('a promise from fn is refused, with no unhandled rejection', async () => {
  const late = async (inputs: { x: X }) => square({ x: await square(inputs) });
  expectRefusal(() => vjp(late as never, { x: row(3) }), 'INVALID_ARGUMENT', 'vjp: fn returned a promise');
  await new Promise((resolve) => setTimeout(resolve));
});

test('a backward call that fails frees the tape and the gradients so far', () => {
  const failing = () => {
    throw new Error('from a kernel');
  };
  device.register({ op: 'temporalShiftBackward@1', backend: 'reference', plan: () => failing });
  const { value, pull } = vjp(({ x }) => conv2d(temporalShift(square({ x }), { segments: 1 }), x), {
    x: row(3),
  });
  expect(() => pull(own(value))).toThrow('from a kernel');
  expectRefusal(() => pull(value), 'DISPOSED', 'freed');
});

test('two tapes may be open at once, and chained', async () => {
  const first = vjp(square, { x: row(3) });
  const second = vjp(square, { x: own(first.value) });
  own(second.value);
  expect(await take(first.pull(own(second.pull(row(1)).x)))).toEqual({ x: [4 * 3 ** 3] });
});
