import { vjp } from '@visionops/autograd';
import { conv2d, conv2dBackward } from '@visionops/conv2d';
import { createDevice, type Tensor } from '@visionops/core';
import { describe, expect, test } from 'vitest';
import { device, expectRefusal, own, row, take } from './support.js';

type Named = Record<string, Tensor<'float32'>>;

const product = ({ x, w }: Named) => conv2d(x, w);

function tapeOf(fn: typeof product, inputs: Named) {
  const tape = vjp(fn, inputs);
  own(tape.value);
  return tape;
}

/** Puts a backward function's result in `target`. */
function gradientInto(target: Tensor<'float32'>, dy = row(1)) {
  return conv2dBackward({ dy, x: row(1), weight: row(1) }, { x: { write: target } }).x;
}

describe('writes', () => {
  const pullInto = (write: Tensor<'float32'>, fn: typeof product) =>
    tapeOf(fn, { x: row(1), w: row(1) }).pull(row(1), { w: { write } });

  test.each<[string, (w: Tensor<'float32'>) => unknown]>([
    ['write', (w) => w.write([4])],
    ['a write to a reshape', (w) => own(w.reshape([1])).write([4])],
    ["a backward function's target", (w) => gradientInto(w)],
    ["another pull's target", (w) => pullInto(w, product)],
    ["another pull's zeros", (w) => pullInto(w, ({ x }) => x)],
    ["another pull's copy of dy", (w) => pullInto(w, ({ w }) => w)],
  ])('a saved tensor changed by %s stops pull', (_, change) => {
    const w = row(3);
    using tape = tapeOf(({ x }) => conv2d(x, w), { x: row(2) });
    change(w);
    const message = 'pull: the weight that conv2d saved has been written to since';
    expectRefusal(() => tape.pull(row(1)), 'INVALID_ARGUMENT', message);
  });

  test('the value may change only if no activation saved it', async () => {
    const inputs = { x: row(2), w: row(3) };
    using relu = tapeOf(({ x, w }) => conv2d(x, w, { activation: 'relu' }), inputs);
    relu.value.write([0]);
    expectRefusal(() => relu.pull(row(1)), 'INVALID_ARGUMENT', 'the y that conv2d saved');
    const { value, pull } = tapeOf(product, inputs);
    value.write([10]);
    expect(await take(pull(value))).toEqual({ x: [30], w: [20] });
  });

  test('a refused write, or one that no wanted gradient reads, does no harm', async () => {
    const inputs = { x: row(2), a: row(3), b: row(5) };
    const { pull } = tapeOf(({ x, a, b }) => conv2d(conv2d(x, a), b), inputs);
    inputs.a.write([0]);
    expect(() => inputs.b.write([1, 2])).toThrow();
    expect(await take(pull(row(1), { b: 'new' }))).toEqual({ b: [6] });
  });

  test('a variable written to inside fn cannot be used or returned', () => {
    const written = (inputs: Named) => {
      const y = product(inputs);
      y.reshape([1]).write([0]);
      return y;
    };
    const inputs = { x: row(2), w: row(3) };
    const words = 'depends on the inputs but was written to inside fn';
    expectRefusal(() => vjp(written, inputs), 'INVALID_ARGUMENT', `vjp: fn's result ${words}`);
    expectRefusal(
      () => vjp((all) => conv2d(written(all), all.w), inputs),
      'INVALID_ARGUMENT',
      `conv2d: x ${words}`,
    );
    expectRefusal(() => vjp((all) => gradientInto(product(all)), inputs), 'INVALID_ARGUMENT', words);
  });
});

describe('there are no second derivatives', () => {
  test('vjp and pull refuse to run inside fn', async () => {
    const inputs = { x: row(2), w: row(3) };
    const words = 'cannot run inside the fn of another vjp';
    expectRefusal(() => vjp((all) => vjp(product, all).value, inputs), 'INVALID_ARGUMENT', `vjp: ${words}`);
    const { pull } = tapeOf(product, inputs);
    expectRefusal(() => vjp(({ x }) => pull(x).w, inputs), 'INVALID_ARGUMENT', `pull: ${words}`);
    expect(await take(pull(row(1)))).toEqual({ x: [3], w: [2] });
  });

  test('a backward function has no gradient, and cannot put a variable in a target', () => {
    const inputs = { x: row(2), w: row(3) };
    using tape = tapeOf(({ x, w }) => conv2dBackward({ dy: x, x, weight: w }, { x: 'new' }).x, inputs);
    expectRefusal(() => tape.pull(row(1)), 'INVALID_OPTION', 'conv2dBackward, which has no gradient');
    expectRefusal(() => vjp(({ x }) => gradientInto(row(0), x), inputs), 'INVALID_OPTION', "must be 'new'");
  });
});

test('vjp names what is wrong with its arguments', async () => {
  const x = row(1);
  const [gone, whole] = [row(1), own(device.zeros([1], 'int32'))];
  const foreign = (await createDevice()).zeros([1]);
  gone.dispose();
  for (const [fn, inputs, code, words] of [
    [{ x }, product, 'INVALID_ARGUMENT', 'fn must be a function'],
    [product, undefined, 'INVALID_ARGUMENT', 'inputs must be an object of tensors'],
    [product, {}, 'INVALID_ARGUMENT', 'inputs must be an object of tensors'],
    [product, [x], 'INVALID_ARGUMENT', 'inputs must be an object of tensors'],
    [product, x, 'INVALID_ARGUMENT', 'inputs must be an object of tensors'],
    [product, { x, w: { b: 1 } }, 'INVALID_ARGUMENT', 'inputs.w.b must be a tensor'],
    [product, { 'w.b': x, w: { b: x } }, 'INVALID_ARGUMENT', 'inputs has two members named w.b'],
    [product, { x, w: gone }, 'DISPOSED', 'inputs.w has been disposed'],
    [product, { x, w: whole }, 'DTYPE_MISMATCH', 'inputs.w must be float32 or'],
    [product, { x, w: foreign }, 'DEVICE_MISMATCH', 'inputs.w is on another device'],
    [() => 1, { x }, 'INVALID_ARGUMENT', "fn's result must be a tensor"],
    [() => ({}), { x }, 'INVALID_ARGUMENT', "fn's result must be a tensor"],
    [() => ({ x, y: [1] }), { x }, 'INVALID_ARGUMENT', "fn's result.y.0 must be a tensor"],
    [() => gone, { x }, 'DISPOSED', "fn's result has been disposed"],
    [() => whole, { x }, 'DTYPE_MISMATCH', "fn's result must be float32 or"],
    [() => foreign, { x }, 'DEVICE_MISMATCH', "fn's result is on another device"],
  ] as const) {
    expectRefusal(() => vjp(fn as never, inputs as never), code, `vjp: ${words}`);
  }
});

test('a refused pull changes no target, and can be tried again', async () => {
  const [w, dy, sum] = [row(3), row(1), row(100)];
  const { pull } = tapeOf(product, { x: row(2), w });
  const [double, foreign] = [own(device.zeros(dy.shape, 'float64')), (await createDevice()).zeros(dy.shape)];
  for (const [gradient, want, code, words] of [
    [undefined, {}, 'INVALID_ARGUMENT', 'dy must be a tensor'],
    [row(1, 2), {}, 'SHAPE_MISMATCH', 'dy must be [1, 1, 1, 1], got [1, 1, 1, 2]'],
    [double, {}, 'DTYPE_MISMATCH', 'dy must be float32'],
    [foreign, {}, 'DEVICE_MISMATCH', 'dy is on another device'],
    [dy, { bias: 'new' }, 'INVALID_OPTION', 'want.bias is no input of fn, which has x, w'],
    [dy, { w: true }, 'INVALID_OPTION', "want.w must be 'new', { write: tensor } or { add: tensor }"],
    [dy, { w: { add: row(1, 2) } }, 'SHAPE_MISMATCH', 'the target of want.w must be [1, 1, 1, 1]'],
    [dy, { w: { add: double } }, 'DTYPE_MISMATCH', 'the target of want.w must be float32'],
    [dy, { w: { add: dy } }, 'ALIASED', 'the target of want.w shares storage with dy'],
    [
      dy,
      { w: { add: w } },
      'ALIASED',
      'the target of want.w shares storage with the weight that conv2d saved',
    ],
    [dy, { w: { add: sum } }, 'ALIASED', 'the target of want.w shares storage with the target of want.x'],
  ] as const) {
    expectRefusal(
      () => pull(gradient as never, { x: { add: sum }, ...want } as never),
      code,
      `pull: ${words}`,
    );
  }
  expect(await take(pull(dy, { x: { add: sum } }))).toEqual({ x: [103] });
});

test("an array's length is no input", () => {
  const x = row(1);
  using tape = vjp(({ list }) => list[0], { list: [x] });
  const want = { list: { length: 'new' } } as never;
  expectRefusal(() => tape.pull(1, want), 'INVALID_OPTION', 'want.list.length is no input');
  tape.value.dispose();
});

test('a tape on a closed device refuses pull, and can still be disposed', async () => {
  const other = await createDevice();
  const x = other.zeros([1, 1, 1, 1]);
  using tape = vjp(product, { x, w: x });
  await other.close();
  expectRefusal(() => tape.pull(x), 'DISPOSED', 'closed device');
});
