import { vjp } from '@visionops/autograd';
import { createDevice } from '@visionops/core';
import { loadOnnx } from '@visionops/onnx';
import { describe, expect, test } from 'vitest';
import { floats, graph, longs, model, node, TYPES } from './build.js';
import { dispose, open, refusal, upload, valuesOf } from './support.js';

/** relu(conv(x)) * gain, flattened by shape arithmetic. */
const NETWORK = model({
  inputs: { x: ['batch', 1, 1, 'width'], w: [1, 1, 1, 1] },
  outputs: { y: ['batch', 'width'] },
  initializers: { w: floats([3], [1, 1, 1, 1]), gain: floats([2]), first: longs([0]), rest: longs([-1]) },
  nodes: [
    node('Conv', 'x w', 'conv'),
    node('Relu', 'conv', 'relu'),
    node('Reshape', 'gain rest', 'factor'),
    node('Mul', 'relu factor', 'scaled'),
    node('Shape', 'scaled', 'shape'),
    node('Gather', 'shape first', 'batch'),
    node('Concat', 'batch rest', 'flat', { axis: 0 }),
    node('Reshape', 'scaled flat', 'y'),
  ],
});
const image = (...values: number[]) => floats(values, [1, 1, 1, values.length]);

/** x's elements that are not 0, then its positive ones. */
const SELECTION = model({
  inputs: { x: ['n'] },
  outputs: 'y z',
  nodes: [
    node('NonZero', 'x', 'places'),
    node('Gather', 'x places', 'y'),
    node('Relu', 'x', 'positive'),
    node('NonZero', 'positive', 'others'),
    node('Gather', 'x others', 'z'),
  ],
});

test('a model says what it takes, gives and holds', async () => {
  const { model } = await open(NETWORK);
  expect(model.inputs).toEqual({ x: { dtype: 'float32', shape: [null, 1, 1, null] } });
  expect(model.outputs).toEqual({ y: { dtype: 'float32', shape: [null, null] } });
  expect(Object.entries(model.weights).map(([name, { shape }]) => [name, shape])).toEqual([
    ['w', [1, 1, 1, 1]],
    ['gain', [1]],
  ]);
});

test('shapes are worked out on the host, and sizes that have been seen are only replayed', async () => {
  const { run, log } = await open(NETWORK);
  expect(await run({ x: image(1, -1) })).toEqual({ y: [6, 0] });
  expect(await run({ x: image(1, 2, 3) })).toEqual({ y: [6, 12, 18] });
  expect(log.reads).toEqual([]);
  expect(await run({ x: image(-1, 2) })).toEqual({ y: [0, 12] });
  expect(log.plans).toEqual([]);
});

test('the plans for many sizes take bounded memory', async () => {
  const { run, device } = await open(NETWORK);
  const held = [];
  for (let width = 1; width <= 40; width++) {
    expect((await run({ x: image(...Array(width).fill(1)) })).y).toHaveLength(width);
    held.push(device.memory().tensors);
  }
  expect(held[39]).toBe(held[19]);
});

test('counts that are ready together are read together, and nothing else is read', async () => {
  const { run, log } = await open(SELECTION);
  for (const last of [3, 0, 3, 3, 0]) {
    const expected = { y: [-1, 2, last].filter(Boolean), z: [2, last].filter(Boolean) };
    expect(await run({ x: floats([-1, 0, 2, last]) })).toEqual(expected);
    expect(log.reads).toEqual([4, 4]);
  }
});

test('outputs picks inner values, and leaves out what they do not need', async () => {
  const nodes = [node('Greater', 'x x', 'inner'), node('LSTM', 'x state', 'y')];
  const { model: loaded, run } = await open(model({ inputs: { x: [1], state: [1] }, nodes }), {
    outputs: ['inner'],
  });
  expect(Object.keys(loaded.inputs)).toEqual(['x']);
  expect(loaded.outputs).toEqual({ inner: { dtype: 'bool', shape: [], anyShape: true } });
  expect(await run({ x: floats([1]) })).toEqual({ inner: [0] });
});

test('an output never shares storage with an input, a weight or another output', async () => {
  const nodes = [
    node('Identity', 'x', 'a'),
    node('Flatten', 'x', 'b'),
    node('Neg', 'x', 'c'),
    node('Identity', 'c', 'd'),
  ];
  const { model: loaded, device } = await open(
    model({ inputs: { x: [1] }, outputs: 'a b c d w', initializers: { w: floats([5]) }, nodes }),
  );
  const x = device.tensor([1], [1]);
  for (const outputs of [await loaded.run({ x }), await loaded.run({ x }), loaded.apply({ x })]) {
    const seen = [];
    for (const y of Object.values(outputs)) {
      seen.push(...(await valuesOf(y)));
      y.write([9]);
    }
    expect(seen).toEqual([1, 1, -1, -1, 5]);
    dispose(outputs);
  }
  x.dispose();
});

test.for([
  ['one piece', NETWORK, [1, 1, 1, 1], 6],
  ['several pieces', SELECTION, [1], 1],
] as const)(
  'runs of %s may overlap, and each sees its input as of its call',
  async ([, bytes, shape, factor]) => {
    const { model, device } = await open(bytes);
    for (let round = 0; round < 3; round++) {
      const x = device.zeros(shape);
      const runs = [1, 2, 3].map((value) => {
        x.write([value]);
        return model.run({ x });
      });
      x.dispose();
      const results = await Promise.all(runs);
      expect(await Promise.all(results.map(({ y }) => valuesOf(y)))).toEqual([
        [factor],
        [2 * factor],
        [3 * factor],
      ]);
      results.forEach(dispose);
    }
  },
);

test('a write to a weight is seen, be it a tensor or a number to the compiler', async () => {
  const { model, run } = await open(NETWORK);
  await run({ x: image(1) });
  model.weights.w.write([5]);
  expect(await run({ x: image(1) })).toEqual({ y: [10] });
  model.weights.gain.write([-1]);
  expect(await run({ x: image(1) })).toEqual({ y: [-5] });
});

test('Constant nodes are the weights of a file that has no initializers', async () => {
  const nodes = [node('Constant', '', 'w', { value: floats([1, 2]) }), node('Add', 'x w', 'y')];
  const { model: loaded } = await open(model({ inputs: { x: [2] }, nodes }));
  expect(Object.keys(loaded.weights)).toEqual(['w']);
});

describe('signal', () => {
  test.for([
    ['one piece', NETWORK, image(1)],
    ['several pieces', SELECTION, floats([1])],
  ] as const)('cancels a run of %s at any moment, and no other run', async ([, bytes, values]) => {
    const { model, device } = await open(bytes);
    const inputs = upload(device, { x: values });
    const outcomes = new Set();
    for (let delay = 0; delay < 60; delay++) {
      const controller = new AbortController();
      const cancelled = model.run(inputs, { signal: controller.signal }).then(dispose, (reason) => reason);
      const other = model.run(inputs);
      for (let tick = 0; tick < delay; tick++) await null;
      controller.abort('stop');
      outcomes.add(await cancelled);
      dispose(await other);
    }
    expect([...outcomes].sort()).toEqual(['stop', undefined]);
    await expect(model.run(inputs, { signal: AbortSignal.abort('early') })).rejects.toBe('early');
    dispose(inputs);
  });

  test('stops an endless loop from a timer', async () => {
    const body = graph({
      inputs: { i: undefined, on: undefined, v: undefined },
      outputs: 'on n',
      nodes: [node('Neg', 'v', 'n')],
    });
    const bytes = model({ inputs: { x: [1] }, nodes: [node('Loop', '_ _ x', 'y', { body })] });
    const { model: loaded, device } = await open(bytes, { maxIterations: 2 ** 31 - 1 });
    const x = device.zeros([1]);
    await expect(loaded.run({ x }, { signal: AbortSignal.timeout(300) })).rejects.toMatchObject({
      name: 'TimeoutError',
    });
    x.dispose();
  });
});

test('dispose ends the runs that still need the model', async () => {
  const { model, device } = await open(SELECTION);
  const x = device.zeros([1]);
  const running = model.run({ x });
  model.dispose();
  expect(await refusal(() => running)).toMatch(/^DISPOSED/);
  expect(await refusal(() => model.run({ x }))).toBe('DISPOSED model.run: the model has been disposed');
  x.dispose();
});

test('a large weight goes up in parts', async () => {
  const count = 2 ** 21 + 3;
  const values = Array.from({ length: count }, (_, i) => i);
  const bytes = model({ outputs: 'w', initializers: { w: floats(values, [1, count]) } });
  // Whatever the weight's place in the file, one of these is not aligned.
  for (const offset of [0, 1]) {
    const moved = new Uint8Array(offset + bytes.length).subarray(offset);
    moved.set(bytes);
    const { weights } = await loadOnnx(await createDevice(), moved);
    expect(weights.w.shape).toEqual([1, count]);
    expect((await weights.w.read()).findIndex((value, i) => value !== i)).toBe(-1);
  }
});

test('a profile has the steps of every piece, labelled with their nodes', async () => {
  const { model, device } = await open(SELECTION);
  const x = device.tensor([1, 0], [2]);
  const steps = await model.profile({ x });
  const labels = steps.flatMap(({ calls }) => calls.map(({ label }) => label));
  expect(labels).toEqual(expect.arrayContaining(["node 'to_positive' (Relu)", "node 'to_z' (Gather)"]));
  expect(steps.every(({ milliseconds }) => milliseconds >= 0)).toBe(true);
  x.dispose();
});

describe('apply', () => {
  test('has gradients for the input and for the weights that it is given', async () => {
    const { model, device } = await open(NETWORK);
    const found = device.scope(() => {
      const given = upload(device, { x: image(1, -1, 2), w: floats([4], [1, 1, 1, 1]), gain: floats([10]) });
      const { value, pull } = vjp(({ x, ...weights }) => model.apply({ x }, weights).y, given);
      return { value, ...pull(device.tensor([1, 1, 1], [1, 3])) };
    });
    const values = await Promise.all([found.value, found.x, found.w, found.gain].map(valuesOf));
    expect(values).toEqual([[40, 0, 80], [40, 0, 40], [30], [12]]);
    dispose(found);
  });

  test('takes every weight, even one that a node needs as a setting', async () => {
    const initializers = { scales: floats([1, 1, 1, 2]) };
    const { model: loaded, device } = await open(
      model({ inputs: { x: [1, 1, 1, 1] }, initializers, nodes: [node('Resize', 'x _ scales', 'y')] }),
    );
    const { x, scales } = device.scope(() => {
      const { pull } = vjp(({ x, ...weights }) => loaded.apply({ x }, weights).y, {
        x: device.zeros([1, 1, 1, 1]),
        ...loaded.weights,
      });
      return pull(device.tensor([1, 2], [1, 1, 1, 2]));
    });
    expect([await valuesOf(x), await valuesOf(scales)]).toEqual([[3], [0, 0, 0, 0]]);
    dispose({ x, scales });
  });

  test('refuses what it cannot do', async () => {
    const [selection, network] = [await open(SELECTION), await open(NETWORK)];
    const applied = ({ device, model }, x, weights = {}) =>
      refusal(() => device.scope(() => model.apply(upload(device, { x }), upload(device, weights))));
    expect(await applied(selection, floats([1]))).toMatch(
      /^UNSUPPORTED model.apply: .*'the size of places'.*use run/,
    );
    expect(await applied(network, image(1), { gian: floats([1]) })).toMatch(
      /no weight 'gian'; did you mean 'gain'/,
    );
    expect(await applied(network, image(1), { gain: floats([1, 2]) })).toBe(
      "SHAPE_MISMATCH model.apply: weight 'gain' must be float32 [1], got float32 [2]",
    );
  });
});

describe('errors', () => {
  const takes = "; the model takes { 'x': float32 [?, 1, 1, ?] }";
  test.for([
    [{}, `INVALID_ARGUMENT model.run: input 'x' is missing${takes}`],
    [{ image: image(1) }, `INVALID_ARGUMENT model.run: there is no input 'image'${takes}`],
    [
      { x: floats([1, 2], [1, 2, 1, 1]) },
      `SHAPE_MISMATCH model.run: input 'x' is float32 [1, 2, 1, 1]${takes}`,
    ],
    [{ x: floats([1]) }, `SHAPE_MISMATCH model.run: input 'x' is float32 [1]${takes}`],
    [{ x: longs([1], [1, 1, 1, 1]) }, `DTYPE_MISMATCH model.run: input 'x' is int64 [1, 1, 1, 1]${takes}`],
  ] as const)('a wrong input says what the model takes: %#', async ([inputs, message]) => {
    const { run } = await open(NETWORK);
    expect(await refusal(() => run(inputs))).toBe(message);
  });

  test('an input must be a tensor of the same device', async () => {
    const { model } = await open(NETWORK);
    const x = (await createDevice()).zeros([1, 1, 1, 1]);
    expect(await refusal(() => model.run({ x }))).toMatch(/^DEVICE_MISMATCH model.run: input 'x'/);
    expect(await refusal(() => model.run(x as never))).toMatch(
      /^INVALID_ARGUMENT .*an object of tensors by name/,
    );
    expect(await refusal(() => model.run({ x: [1] as never }))).toMatch(
      /^INVALID_ARGUMENT .*input 'x' must be a tensor/,
    );
  });

  test.for([
    [node('Add', 'x c', 'y'), /^DTYPE_MISMATCH model.run: node 'to_y' \(Add\): add: .*int64/],
    [node('Squeeze', 'x', 'y', { axes: [0] }), /'to_y' \(Squeeze\): axes \[0\] of \[2\] must have size 1/],
    [node('Gather', 'x c', 'y'), /'to_y' \(Gather\): index 100000 is outside an axis of size 2/],
    [
      node('Softmax', 'x', 'y', { axis: 'last' }),
      /'to_y' \(Softmax\): attribute axis must have the type int/,
    ],
    [
      node('ConstantOfShape', 'c', 'y'),
      /^TOO_LARGE .*\(ConstantOfShape\): .*\[100000, 100000\], more than maxElements/,
    ],
    [node('Reshape', 'x long', 'y'), /\(Reshape\): 'long' must be at most 1024 numbers, got \[2000\]/],
  ] as const)('a fault names its node, operator and cause: %#', async ([faulty, message]) => {
    const inputs = { x: [2], long: { type: TYPES.int64, shape: [2000] } };
    const { run } = await open(model({ inputs, initializers: { c: longs([1e5, 1e5]) }, nodes: [faulty] }));
    expect(await refusal(() => run({ x: floats([1, 2]), long: longs(Array(2000).fill(1)) }))).toMatch(
      message,
    );
  });
});
