import { expect, test } from 'vitest';
import { floats, graph, longs, model, node, TRUE, TYPES } from './build.js';
import { dispose, open, refusal, upload } from './support.js';

const zero = floats([0], []);
const branches = {
  then_branch: graph({
    outputs: 'a',
    nodes: [node('Mul', 'x two', 'a')],
    initializers: { two: floats([2], []) },
  }),
  else_branch: graph({ outputs: 'a', nodes: [node('Neg', 'late', 'a')] }),
};

test('If takes either branch on a value from the device, and reads only that value', async () => {
  const nodes = [
    node('If', 'positive', 'y', branches),
    node('ReduceSum', 'x', 'sum', { keepdims: 0 }),
    node('Greater', 'sum zero', 'positive'),
    node('Add', 'x x', 'late'),
  ];
  const { run, log } = await open(model({ inputs: { x: [2] }, initializers: { zero }, nodes }));
  for (let round = 0; round < 3; round++) {
    expect(await run({ x: floats([1, round]) })).toEqual({ y: [2, 2 * round] });
    expect(await run({ x: floats([-9, round + 1]) })).toEqual({ y: [18, -2 * round - 2] });
    expect(log.reads).toEqual([1]);
  }
  expect(log.plans).toEqual([]);
});

test('If on a shape is decided on the host, for each shape', async () => {
  const nodes = [
    node('Size', 'x', 'size'),
    node('Equal', 'size one', 'single'),
    node('Identity', 'x', 'late'),
    node('If', 'single', 'y', branches),
  ];
  const { run, log } = await open(
    model({ inputs: { x: ['n'] }, initializers: { one: longs([1], []) }, nodes }),
  );
  expect(await run({ x: floats([3]) })).toEqual({ y: [6] });
  expect(await run({ x: floats([3, 4]) })).toEqual({ y: [-3, -4] });
  expect(log.reads).toEqual([]);
});

const loopInputs = { i: undefined, going: undefined, value: undefined };

test('Loop carries values and stacks its scans, even none', async () => {
  const body = graph({
    inputs: loopInputs,
    outputs: { going: undefined, next: undefined, scan: [2] },
    nodes: [
      node('Add', 'value x', 'next'),
      node('Cast', 'i', 'count', { to: TYPES.float32 }),
      node('Mul', 'next count', 'scan'),
    ],
  });
  const inputs = { x: [2], trips: { type: TYPES.int64, shape: [] } };
  const {
    run,
    device,
    model: loaded,
  } = await open(
    model({ inputs, outputs: 'y scans', nodes: [node('Loop', 'trips _ x', 'y scans', { body })] }),
  );
  for (let round = 0; round < 3; round++)
    expect(await run({ x: floats([1, 2]), trips: longs([3], []) })).toEqual({
      y: [4, 8],
      scans: [0, 0, 3, 6, 8, 16],
    });
  const tensors = upload(device, { x: floats([1, 2]), trips: longs([0], []) });
  const outputs = await loaded.run(tensors);
  expect(outputs.scans.shape).toEqual([0, 2]);
  [tensors, outputs].forEach(dispose);
});

test('a loop may end on data, change its shapes, and hold an If and a NonZero', async () => {
  const keep = graph({ outputs: 'kept', nodes: [node('Gather', 'less flat', 'kept')] });
  const body = graph({
    inputs: loopInputs,
    outputs: 'more next',
    initializers: { one: floats([1], []), all: longs([-1]), two: longs([2], []) },
    nodes: [
      node('Sub', 'value one', 'less'),
      node('NonZero', 'less', 'places'),
      node('Reshape', 'places all', 'flat'),
      node('If', 'going', 'next', { then_branch: keep, else_branch: graph({ outputs: 'value' }) }),
      node('Size', 'next', 'size'),
      node('Greater', 'size two', 'more'),
    ],
  });
  const { run } = await open(
    model({
      inputs: { x: ['n'] },
      initializers: { yes: TRUE },
      nodes: [node('Loop', '_ yes x', 'y', { body })],
    }),
  );
  for (let round = 0; round < 3; round++) {
    expect(await run({ x: floats([3, 9, 1, 7, 3]) })).toEqual({ y: [6, 4] });
    expect(await run({ x: floats([5, 1, 8]) })).toEqual({ y: [4, 7] });
  }
});

test('nested loops fill a sequence, and a long one is cut into pieces', async () => {
  const inner = graph({ inputs: loopInputs, outputs: 'going next', nodes: [node('Add', 'value x', 'next')] });
  const body = graph({
    inputs: { index: undefined, on: undefined, list: undefined },
    outputs: 'on longer',
    initializers: { front: longs([0], []), many: longs([700], []) },
    nodes: [
      node('Mul', 'index many', 'trips'),
      node('Loop', 'trips _ x', 'sum', { body: inner }),
      node('SequenceInsert', 'list sum front', 'longer'),
    ],
  });
  const nodes = [
    node('SequenceEmpty', '', 'empty'),
    node('Constant', '', 'three', { value_int: 3 }),
    node('Loop', 'three _ empty', 'full', { body }),
    node('ConcatFromSequence', 'full', 'y', { axis: 0 }),
    node('ConcatFromSequence', 'full', 'z', { axis: 1, new_axis: 1 }),
  ];
  const { run, device, model: loaded } = await open(model({ inputs: { x: [2] }, outputs: 'y z', nodes }));
  const expected = { y: [1401, 2802, 701, 1402, 1, 2], z: [1401, 701, 1, 2802, 1402, 2] };
  expect(await run({ x: floats([1, 2]) })).toEqual(expected);
  expect(await run({ x: floats([1, 2]) })).toEqual(expected);
  const y = device.scope(() => loaded.apply(upload(device, { x: floats([1, 2]) })).y);
  expect([...(await y.read())]).toEqual(expected.y);
  y.dispose();
});

test.for([
  ['on the host', [node('Identity', 'going', 'more'), node('Neg', 'value', 'next')]],
  ['on the device', [node('Equal', 'value value', 'more'), node('Neg', 'value', 'next')]],
] as const)('a loop whose condition stays true %s meets maxIterations', async ([, nodes]) => {
  const body = graph({ inputs: loopInputs, outputs: 'more next', nodes: [...nodes] });
  const { run } = await open(model({ inputs: { x: [1] }, nodes: [node('Loop', '_ _ x', 'y', { body })] }), {
    maxIterations: 50,
  });
  expect(await refusal(() => run({ x: floats([1]) }))).toBe(
    "TOO_LARGE model.run: node 'to_y' (Loop): the loops have not ended after maxIterations (50)",
  );
});

test('a loop that doubles a tensor meets maxElements', async () => {
  const body = graph({
    inputs: loopInputs,
    outputs: 'going next',
    nodes: [node('Concat', 'value value', 'next', { axis: 0 })],
  });
  const { run } = await open(model({ inputs: { x: [1] }, nodes: [node('Loop', '_ _ x', 'y', { body })] }));
  expect(await refusal(() => run({ x: floats([1]) }))).toMatch(
    /^TOO_LARGE .*Concat.*\[536870912\], more than maxElements/,
  );
});
