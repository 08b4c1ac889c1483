import { vjp } from '@visionops/autograd';
import { conv2d } from '@visionops/conv2d';
import { fromFloat16, type Tensor } from '@visionops/core';
import { roiAlign, roiPool } from '@visionops/roi-pooling';
import { temporalShift, temporalShiftStep } from '@visionops/temporal-shift';
import { describe, expect, test } from 'vitest';
import { device, expectRefusal, own, row, spyOn, take } from './support.js';

type Named = Record<string, Tensor<'float32'>>;

function pullOf<Inputs extends Named>(fn: (inputs: Inputs) => Tensor<'float32'>, inputs: Inputs) {
  const { value, pull } = vjp(fn, inputs);
  own(value);
  return pull;
}

/** w² x, so the weight's gradient has two parts. */
const twice = ({ x, w }: Named) => conv2d(conv2d(x, w), w);

describe('want', () => {
  test('defaults to a new tensor for each input, and leaves dy as it was', async () => {
    const dy = row(1, 10);
    const gradients = pullOf(twice, { x: row(1, 2), w: row(3) })(dy);
    expect(await take({ ...gradients, dy })).toEqual({ x: [9, 90], w: [126], dy: [1, 10] });
  });

  test('writes over a target or adds to it, and gives it back', async () => {
    for (const [mode, start] of [
      ['write', 0],
      ['add', 1000],
    ] as const) {
      const [x, w] = [row(1000, 1000), row(1000)];
      const want = { x: { [mode]: x }, w: { [mode]: w } } as { x: { add: typeof x }; w: { add: typeof w } };
      const gradients = pullOf(twice, { x: row(1, 2), w: row(3) })(row(1, 10), want);
      expect(gradients.x).toBe(x);
      expect(await take(gradients)).toEqual({ x: [start + 9, start + 90], w: [start + 126] });
    }
  });

  test('may be empty', () => {
    expect(pullOf(twice, { x: row(1), w: row(3) })(row(1), { x: undefined })).toEqual({});
  });

  test('an unused input has a gradient of zero', async () => {
    const inputs = { x: row(1), w: row(3), a: row(5, 5), b: row(5), c: row(5) };
    const pull = pullOf((all) => {
      conv2d(all.a, all.b);
      return twice(all);
    }, inputs);
    const gradients = pull(row(1), { a: 'new', b: { write: row(7) }, c: { add: row(7) } });
    expect(await take(gradients)).toEqual({ a: [0, 0], b: [0], c: [7] });
  });

  test('a constant value gives zeros, and stays with its owner', async () => {
    const constant = row(4);
    const { value, pull } = vjp(() => constant, { x: row(1, 2) });
    value.dispose();
    expect(await take({ ...pull(row(1)), constant })).toEqual({ x: [0, 0], constant: [4] });
  });

  test('an input returned as the value gets a copy of dy, in its own shape', async () => {
    const flatten = ({ x }: Named) => x.reshape([2]);
    const dy = own(device.tensor([5, 6], [2]));
    const { x } = pullOf(flatten, { x: row(1, 2) })(dy);
    const added = pullOf(flatten, { x: row(1, 2) })(dy, { x: { add: row(10, 10) } }).x;
    const written = pullOf(flatten, { x: row(1, 2) })(dy, { x: { write: row(0, 0) } }).x;
    dy.write([0, 0]);
    expect(x.shape).toEqual([1, 1, 1, 2]);
    expect(await take({ x, written, added })).toEqual({ x: [5, 6], written: [5, 6], added: [15, 16] });
  });

  test('an empty batch gives zeros for the weight, and float16 stays float16', async () => {
    const x = own(device.zeros([0, 1, 1, 1]));
    expect(await take(pullOf(twice, { x, w: row(3) })(x))).toEqual({ x: [], w: [0] });

    const half = own(device.tensor([3], [1, 1, 1, 1], 'float16'));
    const { value, pull } = vjp(({ w }) => conv2d(w, w), { w: half });
    expect([...fromFloat16(await own(pull(own(value)).w).read())]).toEqual([54]);
  });

  test('any name will do for an input', async () => {
    const inputs = Object.fromEntries([
      ['__proto__', row(2)],
      ['constructor', row(3)],
    ]);
    const pull = pullOf((named) => conv2d(...(Object.values(named) as [never, never])), inputs);
    expect(Object.entries(await take(pull(row(1))))).toEqual([
      ['__proto__', [3]],
      ['constructor', [2]],
    ]);
  });
});

describe('what is a variable', () => {
  test('one tensor given as two inputs has two gradients', async () => {
    const t = row(3);
    expect(await take(pullOf(twice, { x: t, w: t })(row(1)))).toEqual({ x: [9], w: [18] });
  });

  test('a tensor from the closure is a constant, even if it is also an input', async () => {
    const t = row(3);
    expect(await take(pullOf(({ x }) => conv2d(x, t), { x: t })(row(1)))).toEqual({ x: [3] });
  });

  test('an input read only from the closure is an error, not a zero', async () => {
    const w = row(3);
    for (const weight of [() => w, () => w.reshape(w.shape)]) {
      const pull = pullOf(({ x }) => conv2d(x, weight()), { x: row(2), w });
      expectRefusal(() => pull(row(1)), 'INVALID_ARGUMENT', 'fn took w from its closure');
      expect(await take(pull(row(1), { x: 'new' }))).toEqual({ x: [3] });
    }
  });

  test('options count as they were at the call', async () => {
    const options = { padding: { left: 1 } };
    const pull = pullOf(({ x }) => conv2d(x, row(3), options), { x: row(2) });
    options.padding.left = 0;
    expect(await take(pull(row(1, 10)))).toEqual({ x: [30] });
  });
});

describe('only needed gradients are computed', () => {
  const network = ({ x, a, b, bias }: Named) => {
    conv2d(x, b);
    return conv2d(temporalShift(conv2d(x, a, { bias }), { segments: 1 }), b, { residual: x });
  };
  const [conv, shift] = ['conv2dBackward@1', 'temporalShiftBackward@1'];

  test.each([
    [{ b: 'new' }, [`${conv} weight`]],
    [{ bias: 'new' }, [`${conv} x`, `${shift} x`, `${conv} bias`]],
    [{ x: 'new' }, [`${conv} x residual`, `${shift} x`, `${conv} +x`]],
    [undefined, [`${conv} x weight residual`, `${shift} x`, `${conv} +x weight bias`]],
    [{}, []],
  ] as const)('for %j', (want, expected) => {
    const calls = spyOn(conv, shift);
    const pull = pullOf(network, { x: row(1), a: row(2), b: row(3), bias: own(device.zeros([1])) });
    for (const gradient of Object.values(pull(row(1), want as never))) own(gradient);
    expect(calls).toEqual(expected);
  });

  test('roiPool finds the argmax only of a variable', () => {
    const calls = spyOn('roiPool@1', 'roiPoolWithArgmax@1');
    const pool = (x: Tensor<'float32'>) => roiPool(x, device.zeros([1, 5]), { outputSize: 1 });
    own(pullOf(({ w }) => pool(conv2d(pool(row(1)), w)), { w: row(2) })(row(1)).w);
    expect(calls).toEqual(['roiPool@1 y', 'roiPoolWithArgmax@1 y argmax']);
  });
});

describe('a missing gradient is an error, and only where it is needed', () => {
  test('temporalShiftStep', async () => {
    const fn = ({ x, w }: Named) => conv2d(temporalShiftStep(x, row(5)).y, w);
    const pull = pullOf(fn, { x: row(2), w: row(3) });
    const message = 'pull: x reaches the value through temporalShiftStep, which has no gradient';
    expectRefusal(() => pull(row(1)), 'INVALID_OPTION', message);
    expect(await take(pull(row(1), { w: 'new' }))).toEqual({ w: [5] });
  });

  test("roiAlign's boxes, while roiPool's have a gradient of zero", async () => {
    const inputs = { x: row(2), rois: own(device.tensor([0, 0, 0, 1, 1], [1, 5])) };
    const aligned = pullOf(({ x, rois }) => roiAlign(x, rois, { outputSize: 1 }), inputs);
    expectRefusal(() => aligned(row(4)), 'INVALID_OPTION', 'roiAlign, which has no gradient for its rois');
    expect(await take(aligned(row(4), { x: 'new' }))).toEqual({ x: [4] });
    const pooled = pullOf(({ x, rois }) => roiPool(x, rois, { outputSize: 1 }), inputs);
    expect(await take(pooled(row(4)))).toEqual({ x: [4], rois: [0, 0, 0, 0, 0] });
  });
});

describe('nested inputs and several results', () => {
  /** features = 2 * 3, and the heads give 5 and 7 times that. */
  function detector() {
    const labels = own(device.zeros([1], 'int32'));
    const tape = vjp(
      ({ x, trunk, heads }) => {
        const features = conv2d(x, trunk.weight);
        return { features, heads: heads.map((weight) => conv2d(features, weight)), labels };
      },
      { x: row(2), trunk: { weight: row(3) }, heads: [row(5), row(7)] },
    );
    const { features, heads } = tape.value;
    for (const result of [features, ...heads, tape.value.labels]) own(result);
    return tape;
  }

  test('the gradients add up where the heads meet, and no dy changes', async () => {
    const { value, pull } = detector();
    expect(await take({ ...value.heads } as never)).toEqual({ 0: [30], 1: [42] });
    const dy = row(100);
    const { x, trunk, heads } = pull({ features: dy, heads: [1, row(10)] });
    expect(heads).toBeInstanceOf(Array);
    expect(await take({ x, ...trunk, ...heads, dy } as never)).toEqual({
      x: [525],
      weight: [350],
      0: [6],
      1: [60],
      dy: [100],
    });
  });

  test('the shared part goes back once, and a head with no dy not at all', () => {
    const calls = spyOn('conv2dBackward@1');
    own(detector().pull({ heads: [1, 1] }, { x: 'new' }).x);
    expect(calls.splice(0)).toEqual(['conv2dBackward@1 x', 'conv2dBackward@1 +x', 'conv2dBackward@1 x']);
    own(detector().pull({ heads: [undefined, 1] }, { x: 'new' }).x);
    expect(calls).toHaveLength(2);
  });

  test("want is nested too, and 'new' takes a whole branch", async () => {
    const gradients = detector().pull({ heads: [1] }, { trunk: 'new', heads: [undefined, { add: row(4) }] });
    expect(Object.keys(gradients)).toEqual(['trunk', 'heads']);
    expect(await take({ ...gradients.trunk, ...gradients.heads } as never)).toEqual({ weight: [10], 1: [4] });
  });

  test('a tensor that is returned twice, or is an input, gets every dy', async () => {
    const { value, pull } = vjp(
      ({ x, w }) => {
        const y = conv2d(x, w);
        return [y, y.reshape([1]), x];
      },
      { x: row(2), w: row(3) },
    );
    value.forEach(own);
    const dy = row(1);
    expect(await take({ ...pull([dy, 10, 100]), dy })).toEqual({ x: [133], w: [22], dy: [1] });
  });

  test('a refused dy or want is named by its path', () => {
    using tape = detector();
    for (const [dy, want, code, words] of [
      [
        row(1),
        undefined,
        'INVALID_ARGUMENT',
        'with a gradient for some of features, heads.0, heads.1, labels',
      ],
      [{}, undefined, 'INVALID_ARGUMENT', "dy must be nested as fn's result is"],
      [{ head: [1] }, undefined, 'INVALID_ARGUMENT', 'dy.head.0 is no result of fn'],
      [{ heads: [row(1, 2)] }, undefined, 'SHAPE_MISMATCH', 'dy.heads.0 must be [1, 1, 1, 1]'],
      [{ labels: 1 }, undefined, 'DTYPE_MISMATCH', 'the result for dy.labels must be float32'],
      [{ features: 1 }, { trunk: { bias: 'new' } }, 'INVALID_OPTION', 'want.trunk.bias is no input of fn'],
      [{ features: 1 }, { trunk: true }, 'INVALID_OPTION', 'want.trunk must be an object'],
    ] as const)
      expectRefusal(() => tape.pull(dy as never, want as never), code, words);
  });

  test('a number is a gradient only for a result of one element', () => {
    using tape = vjp(({ x }) => x, { x: row(1, 2) });
    own(tape.value);
    expectRefusal(() => tape.pull(1), 'INVALID_ARGUMENT', 'only for a result of one element');
  });
});
