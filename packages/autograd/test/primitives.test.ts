import { vjp } from '@visionops/autograd';
import { conv2d, conv2dBackward } from '@visionops/conv2d';
import { createDevice } from '@visionops/core';
import { call } from '@visionops/core/operator';
import * as p from '@visionops/core/primitives';
import { expect, test } from 'vitest';

const device = await createDevice();

let seed = 1;
function random(shape: number[]) {
  const values = Array.from({ length: shape.reduce((a, b) => a * b, 1) }, () => 2 * Math.sin(++seed * seed));
  return device.tensor(values, shape, 'float64');
}

function operatorOf(lower) {
  const definition = p.lowered({
    name: 'example',
    inputs: { xs: 'list' },
    options: {},
    lower: ({ xs }) => ({ y: lower(...xs) }),
  });
  return (inputs) => call(definition, { xs: Object.values(inputs) }, {}).y;
}

async function expectDerivatives(fn, inputs) {
  const { value, pull } = vjp(fn, inputs);
  const dy = random([...value.shape]);
  const gradients = pull(dy);
  const weights = await dy.read();
  const loss = async () => (await fn(inputs).read()).reduce((sum, y, i) => sum + y * weights[i], 0);
  for (const name in inputs) {
    const [values, gradient] = [await inputs[name].read(), await gradients[name].read()];
    for (const [i, at] of values.entries()) {
      inputs[name].write(values.with(i, at + 1e-6));
      const above = await loss();
      inputs[name].write(values.with(i, at - 1e-6));
      expect(gradient[i], `${name}[${i}]`).toBeCloseTo((above - (await loss())) / 2e-6, 5);
    }
    inputs[name].write(values);
  }
  return { dy, gradients };
}

const windows = (size, stride, count, step = 1) => ({
  size,
  step,
  at: (i) => ({ first: i * stride - 1, count, weight: (tap) => i - tap + 0.5 }),
});
/** -3, -1, 1, 3, 5, -3...: negative, repeated and out of range for an axis of 4. */
const index = (shape) =>
  p.map(['sub', ['mul', ['rem', ['add', ['coordinate', 0], ['coordinate', 1]], 5], 2], 3], {
    shape,
    dtype: 'int32',
  });
const positive = (x) => ['add', ['abs', x], 0.5];

const CASES = {
  ...Object.fromEntries(
    ['neg', 'sqrt', 'exp', 'expm1', 'log', 'log1p', 'sin', 'cos', 'tanh', 'erf', 'sigmoid', 'floor'].map(
      (op) => [op, [(x) => p.map([op, positive(x)]), [5]]],
    ),
  ),
  ...Object.fromEntries(
    ['add', 'sub', 'mul', 'div', 'rem', 'pow', 'min', 'max'].map((op) => [
      op,
      [(a, b) => p.map([op, positive(a), b]), [2, 1, 3], [4, 1]],
    ]),
  ),
  ...Object.fromEntries(
    ['sum', 'prod', 'amin', 'amax'].map((op) => [op, [(x) => p.reduce([op, x], [0, 2]), [2, 3, 2]]]),
  ),
  ...Object.fromEntries(
    ['replace', 'add', 'mul', 'min', 'max'].map((how) => [
      `scatter by ${how}`,
      [(x, updates) => p.scatter(x, 1, index([2, 7]), updates, how), [3, 4], [2, 7]],
    ]),
  ),
  'a normalisation': [
    (x, scale) => {
      const centred = ['sub', x, ['div', ['sum', x], 4]];
      return p.reduce(['mul', ['div', centred, ['sqrt', ['sum', ['mul', centred, centred]]]], scale], [1]);
    },
    [3, 4],
    [4],
  ],
  'a row scalar times a tensor': [(x, w) => p.reduce(['mul', ['exp', ['sum', x]], w], [1]), [2, 3], [2, 3]],
  views: [(x) => p.reshape(p.permute(p.sliceOf(x, [2, 0], [2, 2], [-2, 3]), [1, 0]), [4]), [3, 4]],
  'overlapping slices': [
    (x) =>
      p.copy({ shape: [9], dtype: x.dtype }, [
        { from: p.reversed(p.narrow(x, 0, 1, 2), 0) },
        { from: x, start: [2] },
        { from: p.broadcastTo(p.narrow(x, 0, 3, 1), [2]), start: [6] },
      ]),
    [4],
  ],
  'weighted windows': [
    (x) => p.window(x, { combine: 'sum', axis: 2, rows: windows(3, 2, 3), columns: windows(4, 1, 2, 2) }),
    [1, 2, 5, 4],
  ],
  'maxima of windows': [
    (x) => p.window(x, { combine: 'max', axis: 1, rows: windows(3, 2, 3), columns: windows(4, 1, 2, 2) }),
    [1, 5, 4, 2],
  ],
  'a batched GEMM': [(a, b, bias) => p.gemm(a, b, bias), [2, 1, 2, 3], [3, 3, 4], [2, 1]],
  'a GEMM with one b': [(a, b, bias) => p.gemm(a, p.permute(b, [1, 0]), bias), [2, 2, 3], [4, 3], [4]],
  gather: [(x) => p.gather(x, 1, index([1, 6])), [2, 4]],
  sample: [(x, weights) => p.sample(x, 0, index([3, 5, 1]), weights), [4, 2], [3, 5, 1]],
  scan: [(x) => p.scan(x, 0), [4, 2]],
  'the top elements': [(x) => p.gather(x, 1, p.selectTop(x, 1, 2, true)), [2, 5]],
};

test.for(Object.keys(CASES))('the derived gradient of %s matches finite differences', async (name) => {
  const [lower, ...shapes] = CASES[name];
  await expectDerivatives(
    operatorOf(lower),
    Object.fromEntries(shapes.map((shape, i) => [`x${i}`, random(shape)])),
  );
});

test('only the inputs that a gradient reads are saved', () => {
  const savedBy = (lower) => {
    const other = random([3]);
    return vjp(({ x }) => operatorOf(lower)({ x, other }), { x: random([3]) }).pull.saved.length;
  };
  expect(savedBy((x, other) => p.map(['add', x, other]))).toBe(0);
  expect(savedBy((x, other) => p.map(['mul', x, other]))).toBe(1);
});

test.for(['silu', 'gelu', 'geluTanh', 'hardSwish', 'hardSigmoid', 'tanh', 'selu', 'prelu'])(
  'vjp and conv2dBackward go through a fused %s',
  async (name) => {
    const inputs = { x: random([1, 2, 3, 3]), weight: random([3, 2, 2, 2]), bias: random([3]) };
    if (name === 'prelu') inputs.slope = random([3]);
    const optionsOf = ({ bias, slope }) => ({ bias, activation: slope ? { prelu: slope } : name });
    const { dy, gradients } = await expectDerivatives((t) => conv2d(t.x, t.weight, optionsOf(t)), inputs);

    const want = Object.fromEntries(Object.keys(inputs).map((key) => [key, { add: gradients[key] }]));
    const once = await Promise.all(Object.values(gradients).map((gradient) => gradient.read()));
    conv2dBackward({ dy, x: inputs.x, weight: inputs.weight }, want, optionsOf(inputs));
    const twice = await Promise.all(Object.values(gradients).map((gradient) => gradient.read()));
    expect(twice).toEqual(once.map((values) => values.map((value) => 2 * value)));
  },
);
