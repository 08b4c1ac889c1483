import { vjp } from '@visionops/autograd';
import { conv2d, conv2dBackward } from '@visionops/conv2d';
import { createDevice, type Device, type ErrorCode } from '@visionops/core';
import { call, imageOf, layoutOption, planeStart } from '@visionops/core/operator';
import { add, mul, relu, silu } from '@visionops/elementwise';
import { batchNorm } from '@visionops/normalization';
import { slice } from '@visionops/rearrange';
import { sum } from '@visionops/reduce';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { compile, withLabel } from '../dist/index.js';
import { expectClose, minimal, noise, preferring, type Tensors, take } from './support.js';

let device: Device;
let counts: { runs: number; allocs: number };

beforeEach(async () => {
  counts = { runs: 0, allocs: 0 };
  device = await createDevice(minimal(counts));
});

const row = (...values: number[]) => device.tensor(values, [values.length]);
const valuesOf = async (results: Tensors) => Object.values(await take(results)).map(({ values }) => values);

function expectRefusal(body: () => unknown, code: ErrorCode, words: string) {
  const before = device.memory().tensors;
  expect(body).toThrow(expect.objectContaining({ code, message: expect.stringContaining(words) }));
  expect(device.memory().tensors).toBe(before);
}

function block(dtype = 'float32') {
  const weight = noise(device, [4, 4, 3, 3], { dtype });
  const [mean, variance] = [2, 3].map((seed) => noise(device, [4], { seed, low: 0.5, dtype }));
  const fn = ({ x }: Tensors) => ({
    y: silu(add(batchNorm(conv2d(x, weight, { padding: 1 }), mean, variance), x)),
  });
  return { fn, weight, variance, x: noise(device, [1, 4, 5, 5], { dtype }) };
}

describe('plans', () => {
  test('one is traced for each set of shapes and key, and the least recently used goes', async () => {
    const fn = vi.fn(({ x }, key) => ({ y: mul(x, Number(key ?? 2)) }));
    const compiled = compile(fn, { maxPlans: 2 });
    const traced = [[1], [1, 2], [3], [1, 2, 3], [4], [1, 2]].map((values) => {
      compiled({ x: row(...values) });
      return fn.mock.calls.length;
    });
    expect(traced).toEqual([1, 2, 2, 3, 3, 4]);
    expect(await valuesOf(compiled({ x: row(1, 2) }, { key: '5' }))).toEqual([[5, 10]]);
  });

  test('making one runs no kernel, and takes no memory but for its constants', async () => {
    const { fn, x } = block();
    const before = device.memory().liveBytes;
    await compile(fn).prepare({ x });
    expect(counts.runs).toBe(0);
    expect(device.memory().peakBytes - before).toBe((4 * 4 * 9 + 4) * 4);
  });

  test('they share their constants, which are folded again after a write', async () => {
    const { fn, variance, x } = block();
    const larger = noise(device, [2, 4, 6, 7]);
    const compiled = compile(fn);
    const runsOf = async (image) => {
      const before = counts.runs;
      const results = await take(compiled({ x: image }));
      const runs = counts.runs - before;
      expectClose(results, await take(device.scope(() => fn({ x: image }))), 1e-6);
      return runs;
    };
    const first = await runsOf(x);
    const { liveBytes } = device.memory();
    expect([await runsOf(x), await runsOf(larger)]).toEqual([2, 2]);
    expect(device.memory().liveBytes).toBe(liveBytes);
    variance.write([1, 2, 3, 4]);
    expect([await runsOf(larger), await runsOf(x)]).toEqual([first, 2]);
  });

  test('constants that differ only in a number are not shared', async () => {
    const weight = row(1);
    const factors = { a: Infinity, b: -Infinity, c: 0, d: -0 };
    const compiled = compile((_, key) => ({ y: mul(weight, factors[key]) }));
    for (const [key, factor] of Object.entries(factors))
      expect(await valuesOf(compiled({ x: weight }, { key }))).toEqual([[factor]]);
  });

  test('they outlive the scope of their first call, and leave nothing when disposed', async () => {
    const { fn, x } = block();
    const before = device.memory();
    const compiled = compile(fn);
    device.scope(() => void compiled({ x }));
    expectClose(await take(compiled({ x })), await take(device.scope(() => fn({ x }))), 1e-6);
    compiled.dispose();
    expect(device.memory()).toMatchObject({ tensors: before.tensors, liveBytes: before.liveBytes });
    expectRefusal(() => compiled({ x }), 'DISPOSED', 'the compiled function has been disposed');
  });
});

describe('results', () => {
  test('each has storage of its own, be it an input, a weight, a constant or another result', async () => {
    const [x, weight] = [row(1, 2), row(3, 4)];
    const results = compile(({ x }) => {
      const y = add(x, row(10, 20));
      return { x, weight, constant: mul(weight, 2), y, again: y.reshape([2, 1]) };
    })({ x });
    for (const tensor of [x, weight, results.y]) tensor.write([0, 0]);
    expect(await valuesOf(results)).toEqual([
      [1, 2],
      [3, 4],
      [6, 8],
      [0, 0],
      [11, 22],
    ]);
  });

  test('empty tensors pass through', async () => {
    const compiled = compile(({ x }) => {
      const none = relu(slice(x, { axis: 0, end: 0 }));
      return { none, total: add(sum(none), x) };
    });
    expect(await valuesOf(compiled({ x: row(1, 2) }))).toEqual([[], [1, 2]]);
  });

  test('float16 differs only by the rounding between calls', async () => {
    device = await createDevice(preferring({ layout: 'NHWC' }));
    const { fn, x } = block('float16');
    expectClose(await take(compile(fn)({ x })), await take(fn({ x })), 2 ** -9);
  });

  test('a backward function computes only what it is asked for', async () => {
    const { weight, x } = block();
    const fn = ({ x }) =>
      conv2dBackward({ dy: x, x, weight }, { weight: 'new' }, { padding: 1, activation: 'silu' });
    expectClose(await take(compile(fn)({ x })), await take(fn({ x })), 1e-6);
  });
});

describe('nesting', () => {
  test('inside vjp it has the gradients of its function', async () => {
    const { fn, x } = block();
    const gradientOf = (network) => take(vjp((inputs) => network(inputs).y, { x }).pull(x));
    expect(await gradientOf(compile(fn))).toEqual(await gradientOf(fn));
  });

  test('inside another, it is fused with what follows', async () => {
    const inner = compile(({ x }) => ({ y: mul(x, 2) }));
    const outer = compile((inputs) => ({ z: add(inner(inputs).y, 1) }));
    expect(await valuesOf(outer({ x: row(1, 2) }))).toEqual([[3, 5]]);
    expect(counts.runs).toBe(1);
  });
});

describe('prepare', () => {
  /** Takes longer than a slice before it yields. */
  function* slow({ x }: Tensors) {
    const y = mul(x, 2);
    const start = performance.now();
    while (performance.now() < start + 20);
    yield;
    return { y: add(y, 1) };
  }

  test('pauses at the yields of a generator, where the device works as usual', async () => {
    const x = row(1, 2);
    const compiled = compile(slow);
    const prepared = compiled.prepare({ x });
    expect(await valuesOf({ y: mul(x, 3) })).toEqual([[3, 6]]);
    expect(await valuesOf(compiled({ x }))).toEqual([[3, 5]]);
    await prepared;
    compiled.dispose();
    expect(device.memory().tensors).toBe(1);
  });

  test('stops for a signal or a dispose, and leaks nothing', async () => {
    const x = row(1, 2);
    const compiled = compile(slow);
    const controller = new AbortController();
    const aborted = compiled.prepare({ x }, { signal: controller.signal });
    controller.abort();
    await expect(aborted).rejects.toMatchObject({ name: 'AbortError' });
    const disposed = compiled.prepare({ x });
    compiled.dispose();
    await expect(disposed).rejects.toMatchObject({ code: 'DISPOSED' });
    expect(device.memory().tensors).toBe(1);
  });
});

test('a profile names the calls in each step', async () => {
  const { weight, x } = block();
  const fn = ({ x }) => ({ y: withLabel('head', () => relu(withLabel('stem', () => conv2d(x, weight)))) });
  const calls = [
    { operator: 'conv2d', label: 'stem' },
    { operator: 'relu', label: 'head' },
  ];
  const steps = [{ kernel: 'conv2d@1', calls, shape: [1, 4, 3, 3], milliseconds: expect.any(Number) }];
  expect(await compile(fn).profile({ x })).toEqual(steps);
});

describe('third parties', () => {
  test('an operator with a layout option gets the layout that its image lies in', async () => {
    device = await createDevice(preferring({ layout: 'NHWC' }));
    const layouts: string[] = [];
    const addChannel = {
      id: 'addChannel@1',
      name: 'addChannel',
      inputs: { x: 'required' },
      options: { layout: layoutOption },
      resolve: ({ x }, { layout }) => ({ outputs: { y: x }, params: imageOf('x', x, layout) }),
      reference(image, { x }, { y }) {
        layouts.push(image.layout);
        for (let c = 0; c < image.channels; c++) {
          for (let pixel = 0; pixel < image.height * image.width; pixel++) {
            const place = planeStart(image, 0, c) + pixel * image.pixelStride;
            y[place] = x[place] + c;
          }
        }
      },
    };
    const { weight, x } = block();
    const fn = ({ x }) => call(addChannel, { x: conv2d(x, weight) }, undefined);
    expectClose(await take(compile(fn)({ x })), await take(fn({ x })), 1e-6);
    expect(layouts).toEqual(['NHWC', 'NCHW']);
  });

  test('a backend needs only the kernels that the function calls', async () => {
    device = await createDevice(preferring({ layout: 'NHWC' }, ['copy@1', 'map@1']));
    const { weight, x } = block();
    const fn = ({ x }) => ({ y: conv2d(x, weight), x });
    expect((await take(compile(fn)({ x }))).y).toEqual((await take(fn({ x }))).y);
    const lacking = compile(({ x }) => ({ y: withLabel('head', () => silu(x)) }));
    const other = device.zeros([3]);
    expectRefusal(() => lacking({ x: other }), 'NO_KERNEL', 'head: silu: the reference backend cannot run');
  });
});

describe('refusals', () => {
  const NO_VALUES = 'has no values yet';
  test.each([
    ['a read', ({ x }) => relu(x).read(), 'INVALID_ARGUMENT', NO_VALUES],
    ['a write', ({ x }) => x.write([1, 2]), 'INVALID_ARGUMENT', NO_VALUES],
    ['a move', ({ x }) => x.to(device), 'INVALID_ARGUMENT', NO_VALUES],
    ['a bare tensor', ({ x }) => x, 'INVALID_ARGUMENT', "fn's result must be an object of tensors"],
    ['a number', () => ({ y: 1 }), 'INVALID_ARGUMENT', "fn's result y must be a tensor"],
    ['a promise', async ({ x }) => ({ x }), 'INVALID_ARGUMENT', 'fn returned a promise'],
    ['a bad call', ({ x }) => withLabel('neck', () => add(x, row(1, 2, 3))), 'SHAPE_MISMATCH', 'neck: add: '],
    ['vjp', ({ x }) => vjp(({ x }) => x, { x }), 'INVALID_ARGUMENT', 'compile'],
    [
      'a write between two uses',
      ({ x }) => {
        const scale = row(2);
        const y = mul(x, scale);
        scale.write([3]);
        return { y: mul(y, scale) };
      },
      'INVALID_ARGUMENT',
      'wrote to a tensor that it had already used',
    ],
  ])('inside fn, %s', (_, fn, code, words) => {
    const x = row(1, 2);
    expectRefusal(() => compile(fn)({ x }), code, words);
  });

  test('a gradient into a tensor', () => {
    const { weight, x } = block();
    const fn = ({ x }) => conv2dBackward({ dy: x, x, weight }, { weight: { add: weight } }, { padding: 1 });
    expectRefusal(() => compile(fn)({ x }), 'INVALID_OPTION', "inside compile, want.weight must be 'new'");
  });

  test('bad arguments', async () => {
    const [x, foreign] = [row(1), (await createDevice()).zeros([1])];
    const compiled = compile(({ x }) => ({ y: add(x, foreign) }));
    expectRefusal(() => compile(1), 'INVALID_ARGUMENT', 'compile: fn must be a function');
    expectRefusal(() => compile(() => ({}), { maxPlans: 0 }), 'INVALID_OPTION', 'maxPlans');
    expectRefusal(() => compiled(x), 'INVALID_ARGUMENT', 'inputs must be an object of tensors');
    expectRefusal(() => compiled({ x: [1] }), 'INVALID_ARGUMENT', 'inputs.x must be a tensor');
    expectRefusal(() => compiled({ x }, { key: 1 }), 'INVALID_OPTION', 'key must be a string');
    expectRefusal(() => compiled({ x, foreign }), 'DEVICE_MISMATCH', 'inputs.foreign is on another device');
    expectRefusal(() => compiled({ x }), 'DEVICE_MISMATCH', 'add: b is on another device');
    x.dispose();
    expectRefusal(() => compiled({ x }), 'DISPOSED', 'inputs.x has been disposed');
  });
});
