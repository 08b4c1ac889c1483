/** The primitives on views of every kind, beside the reference. The operators reach only some of these. */
import { createDevice, fromFloat16 } from '@visionops/core';
import { call } from '@visionops/core/operator';
import * as p from '@visionops/core/primitives';
import { cpuNative } from '@visionops/cpu-native';
import { expect, test, vi } from 'vitest';
import { Random } from '../../../tools/conformance/src/random.js';

vi.stubEnv('VISIONOPS_CPU_GUARD', '1');
const [native, oneThread, plain] = await Promise.all([
  createDevice(cpuNative({ threads: 3 })),
  createDevice(cpuNative({ threads: 1 })),
  createDevice(),
]);

const RUNS = 40 * Number(process.env.CONFORMANCE_RUNS ?? 1);
const FLOATS = ['float32', 'float32', 'float64', 'float16'];
const DTYPES = [...FLOATS, 'int32', 'int64', 'int8', 'uint8', 'bool'];
const TOLERANCES = { float16: 2e-3, float32: 2e-5, float64: 1e-12 };

/** Draws a case. Each tensor is a random view of a larger buffer. */
class Draw extends Random {
  tensors = [];

  unit = () => this.between(0, 1);

  shape(rank, most = this.pick([200, 5000, 5000, 70_000])) {
    const sizes = p.indices(rank).map(() => this.pick([1, 2, 3, 4, 7, 16, 17, 33, 64, 130, 1100, 40_000]));
    while (sizes.reduce((a, b) => a * b, 1) > most) {
      const axis = this.below(rank);
      sizes[axis] = Math.ceil(sizes[axis] / 3);
    }
    return rank > 0 && this.unit() < 0.03 ? sizes.with(this.below(rank), 0) : sizes;
  }

  /** Gives a function from the call's inputs to the view. */
  view(shape, dtype, value = () => this.value(dtype)) {
    const odd = this.pick([0, 0, 0.4]);
    const sizes = shape.map((size) => (this.unit() < odd / 2 ? Math.min(size, 1) : size));
    const steps = sizes.map(() => (this.unit() < odd / 2 ? this.pick([-1, 2, 3]) : 1));
    const outer = sizes.map((size, axis) => size * Math.abs(steps[axis]) + Number(this.unit() < odd));
    const order = p.indices(shape.length);
    if (this.unit() < 0.4) order.push(...order.splice(this.below(order.length), 1));
    const stored = order.map((axis) => outer[axis]);
    const values = Array.from({ length: stored.reduce((a, b) => a * b, 1) }, value);
    const position = this.tensors.push([values, stored, dtype]) - 1;
    const start = sizes.map((size, axis) => (steps[axis] < 0 ? size - 1 : 0));
    const inverse = order.map((_, axis) => order.indexOf(axis));
    return (xs) => p.broadcastTo(p.sliceOf(p.permute(xs[position], inverse), start, sizes, steps), shape);
  }

  value(dtype) {
    if (dtype.startsWith('float')) return 4 * this.unit() - 2;
    return dtype === 'bool' ? this.below(2) : this.below(19) - (dtype === 'uint8' ? 0 : 9);
  }

  /** Some are negative, and some out of range. */
  indices = (shape, size) =>
    this.view(shape, this.pick(['int32', 'int64']), () => this.below(2 * size + 2) - size - 1);
}

const CASES = {
  map(draw) {
    const [shape, dtype] = [draw.shape(draw.below(5)), draw.pick(DTYPES)];
    const [a, b, c] = [dtype, dtype, draw.pick(['bool', dtype])].map((type) => draw.view(shape, type));
    const position = shape.length > 0 ? ['rem', ['coordinate', draw.below(shape.length)], 5] : 1;
    const formula = draw.pick([
      (x) => x,
      (x, y) => ['add', x, y],
      (x, y) => ['mul', ['min', ['max', ['add', ['mul', x, y], 1], 0], 1], x],
      (x, y, z) => ['select', z, ['sub', x, position], ['mul', y, 3]],
      (x, y) => ['min', ['max', ['add', ['mul', x, y], x], -1], 2],
      (x, y) => ['add', ['lt', x, y], ['max', ['neg', x], ['abs', y]]],
      (x, y) => ['add', ['div', x, ['add', ['abs', y], 1]], ['pow', x, 2]],
    ]);
    const result = draw.pick([dtype, dtype, draw.pick(DTYPES)]);
    return (xs) => p.map(formula(a(xs), b(xs), c(xs)), { dtype: result });
  },

  reduce(draw) {
    const [shape, dtype] = [draw.shape(1 + draw.below(4)), draw.pick(DTYPES.slice(0, 7))];
    const axes = p.indices(shape.length).filter(() => draw.unit() < 0.5);
    const [a, b] = [draw.view(shape, dtype), draw.view(shape, dtype)];
    const softmax = (x) => {
      const powers = ['exp', ['sub', x, ['amax', x]]];
      return ['mul', powers, ['div', 1, ['sum', powers]]];
    };
    const formula = draw.pick([
      (x) => ['sum', ['abs', x]],
      (x) => ['amax', x],
      (x, y) => ['sub', ['amin', x], ['sum', ['lt', y, 0]]],
      (x, y) => ['mul', ['sub', x, ['amin', y]], y],
      (x) => ['amin', ['select', ['eq', x, ['amax', x]], ['coordinate', axes[0] ?? 0], 99]],
      (x) => ['prod', ['select', ['lt', x, 0], -1, 1]],
      ...(dtype.startsWith('float') ? [softmax, softmax] : []),
    ]);
    return (xs) => p.reduce(formula(a(xs), b(xs)), axes);
  },

  copy(draw) {
    const [shape, dtype] = [draw.shape(1 + draw.below(5)), draw.pick(DTYPES)];
    const [axis, step, gap] = [draw.below(shape.length), draw.pick([1, 1, 2]), draw.pick([0, 0, 2])];
    const parts = p.indices(1 + draw.below(3)).map(() => draw.view(shape, dtype));
    const span = shape[axis] * step + gap;
    const along = (value, otherwise) => shape.map(() => otherwise).with(axis, value);
    const pieces = (xs) =>
      parts.map((part, i) => ({ from: part(xs), start: along(i * span, 0), step: along(step, 1) }));
    return (xs) => p.copy({ shape: shape.with(axis, parts.length * span), dtype }, pieces(xs), 1);
  },

  window(draw) {
    const [shape, axis, dtype] = [draw.shape(4, 20_000), draw.pick([1, 2]), draw.pick(FLOATS)];
    const combine = draw.pick(['sum', 'max', 'argmax']);
    const x = draw.view(shape, dtype, () => (draw.unit() < 0.001 ? Number.NaN : draw.below(50)));
    const [rows, columns] = shape.slice(axis, axis + 2).map((length) => {
      const [stride, count, step] = [draw.pick([0.5, 1, 2, 5]), 1 + draw.below(4), draw.pick([1, 1, 3])];
      const at = (i) => ({ first: Math.floor(i * stride) - 1, count, weight: (tap) => (i + tap) % 3 });
      return { size: Math.ceil(length / stride) + draw.below(2), step, at };
    });
    return (xs) => p.window(x(xs), { combine, axis, rows, columns });
  },

  'window over a picture'(draw) {
    const shape = [1 + draw.below(2), 1 + draw.below(40), 1 + draw.below(150), 1 + draw.below(4)];
    const dtype = draw.pick(['uint8', 'uint8', 'float32']);
    const x = draw.view(shape, dtype, () => draw.below(256));
    const [rows, columns] = shape.slice(1, 3).map((length) => {
      const [stride, count] = [draw.pick([0.5, 2, 5]), 1 + draw.below(12)];
      const at = (i) => ({ first: Math.floor(i * stride) - 2, count, weight: (tap) => (i + tap) % 3 });
      return { size: Math.ceil(length / stride) + draw.below(2), at };
    });
    const sum = dtype === 'uint8' ? p.windowOfBytes : p.window;
    return (xs) => sum(x(xs), { combine: 'sum', axis: 1, rows, columns });
  },

  gemm(draw) {
    const dtype = draw.pick([...FLOATS, 'int32', 'int64']);
    const [m, n, k, ...batch] = draw.shape(3 + draw.below(3), 200_000);
    const shapes = [
      [...batch, m, k],
      [...draw.pick([batch, []]), k, n],
      draw.pick([[n], [m, 1], [...batch, m, n]]),
    ];
    const operands = shapes
      .slice(0, 2 + draw.below(2))
      .map((shape) => draw.view(shape, dtype, () => draw.below(3) - 1));
    return (xs) => p.gemm(...operands.map((operand) => operand(xs)));
  },

  gather(draw) {
    const [shape, dtype] = [draw.shape(1 + draw.below(4), 20_000), draw.pick(DTYPES)];
    const [axis, size] = [draw.below(shape.length), draw.below(6)];
    const x = draw.view(shape.with(axis, size), dtype);
    const picked = shape.map((length, i) => (i === axis || draw.unit() < 0.5 ? length : 1));
    if (!dtype.startsWith('float') || draw.unit() < 0.3) {
      const index = draw.indices(picked, size);
      return (xs) => p.gather(x(xs), axis, index(xs));
    }
    const [index, weights] = [
      draw.indices([4, ...picked], size),
      draw.view([4, ...picked], p.domainOf(dtype)),
    ];
    return (xs) => p.sample(x(xs), axis, index(xs), weights(xs));
  },

  scatter(draw) {
    const [shape, dtype] = [draw.shape(1 + draw.below(4), 20_000), draw.pick(DTYPES.slice(0, 8))];
    const [axis, size] = [draw.below(shape.length), 1 + draw.below(40)];
    const combine = draw.pick(['replace', 'add', 'mul', 'min', 'max']);
    const value = () => draw.below(2);
    const [x, updates] = [shape.with(axis, size), shape].map((sizes) => draw.view(sizes, dtype, value));
    const index = draw.indices(
      shape.map((length, i) => (i === axis || draw.unit() < 0.5 ? length : 1)),
      size,
    );
    return (xs) => p.scatter(x(xs), axis, index(xs), updates(xs), combine);
  },

  scan(draw) {
    const shape = draw.shape(1 + draw.below(3));
    const [x, axis] = [draw.view(shape, draw.pick(DTYPES.slice(0, 8))), draw.below(shape.length)];
    return (xs) => p.scan(x(xs), axis);
  },

  topk(draw) {
    const [shape, dtype] = [draw.shape(1 + draw.below(3), 20_000), draw.pick(DTYPES)];
    const value = () => (dtype === 'float32' && draw.unit() < 0.01 ? Number.NaN : draw.value(dtype));
    const [x, axis, largest] = [draw.view(shape, dtype, value), draw.below(shape.length), draw.unit() < 0.5];
    const k = Math.min(shape[axis], draw.pick([1, 5, 300]));
    return (xs) => p.selectTop(x(xs), axis, k, largest);
  },

  nms(draw) {
    const [shape, dtype] = [draw.shape(1 + draw.below(3), 400), draw.pick(FLOATS)];
    let corner = 0;
    const boxes = draw.view([...shape, 4], dtype, () => draw.below(8) + (corner++ % 4 < 2 ? 0 : 6));
    const [scores, classes] = [draw.view(shape, dtype), draw.pick([undefined, draw.view(shape, 'bool')])];
    const options = {
      iouThreshold: 0.5,
      scoreThreshold: draw.pick([undefined, 0]),
      maxOutputs: draw.pick([1, 50]),
    };
    return (xs) => p.suppress(boxes(xs), scores(xs), { ...options, classes: classes?.(xs) }).indices;
  },
};

async function run(device, lower, tensors) {
  const operator = p.lowered({
    name: 'case',
    inputs: { xs: 'list' },
    options: {},
    lower: ({ xs }) => ({ y: lower(xs) }),
  });
  const y = device.scope(
    () => call(operator, { xs: tensors.map((tensor) => device.tensor(...tensor)) }, {}).y,
  );
  const stored = await y.read();
  y.dispose();
  return { dtype: y.dtype, values: Array.from(y.dtype === 'float16' ? fromFloat16(stored) : stored, Number) };
}

function firstDifference(got, expected, allowed) {
  const at = expected.findIndex(
    (value, i) => !(Object.is(value, got[i]) || Math.abs(value - got[i]) <= allowed(value)),
  );
  return at < 0 ? 'none' : `${got[at]} for ${expected[at]} at ${at}`;
}

test.for(Object.keys(CASES))(
  '%s agrees with the reference, and has the same bits on one thread',
  async (name) => {
    for (let seed = 1; seed <= RUNS; seed++) {
      const draw = new Draw(seed);
      const lower = CASES[name](draw);
      const [got, alone, expected] = await Promise.all(
        [native, oneThread, plain].map((on) => run(on, lower, draw.tensors)),
      );
      const label = `seed ${seed}, ${draw.tensors.map(([, shape, dtype]) => `${dtype} [${shape}]`)}`;
      const least = name === 'gather' ? 4 : 1e-3;
      const allowed = (value) => (TOLERANCES[got.dtype] ?? 0) * Math.max(Math.abs(value), least);
      expect(firstDifference(got.values, expected.values, allowed), label).toBe('none');
      expect(
        firstDifference(got.values, alone.values, () => 0),
        label,
      ).toBe('none');
    }
  },
);

const FUNCTIONS = 'sqrt exp expm1 log log1p sin cos tanh erf sigmoid floor ceil round trunc'.split(' ');

test.for(FUNCTIONS.flatMap((op) => ['float32', 'float64'].map((dtype) => [op, dtype])))(
  '%s in %s is within a few last places of each result, at every magnitude',
  async ([op, dtype]) => {
    const draw = new Draw(1);
    const [epsilon, smallest, exponents] =
      dtype === 'float32' ? [2 ** -23, 2 ** -126, 150] : [2 ** -52, 2 ** -1022, 1075];
    const sizes = [0, 0.5, 1, 1.5, 2.5, 88.5, 88.8, 103, 709.5, 745, Number.POSITIVE_INFINITY, Number.NaN];
    for (const range of [2, 8, exponents])
      sizes.push(...p.indices(3000).map(() => 2 ** (range * (2 * draw.unit() - 1))));
    const tensors = [[[...sizes, ...sizes.map((size) => -size)], [2 * sizes.length], dtype]];
    const [got, expected] = await Promise.all(
      [native, plain].map((on) => run(on, ([x]) => p.map([op, x]), tensors)),
    );
    const allowed = (value) =>
      Math.max(8 * epsilon * Math.abs(value), op === 'sigmoid' ? smallest : epsilon * smallest);
    expect(
      firstDifference(got.values, expected.values, (value) => (Number.isFinite(value) ? allowed(value) : 0)),
    ).toBe('none');
  },
);
