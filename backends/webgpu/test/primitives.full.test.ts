/** The paths of the primitives that only some shapes take, and arithmetic that WGSL does not promise. */
import type { DType } from '@visionops/core';
import { expect } from 'vitest';
import { referenceResults } from '../../../tools/conformance/src/execute.js';
import { generate, type HostTensors, host } from '../../../tools/conformance/src/host.js';
import { expectAccurate } from '../../../tools/conformance/src/layers/accuracy.js';
import { LAYERS, runCall } from '../../../tools/conformance/src/layers/call.js';
import { callsOf, coded, dispatchesOn, test, waves } from './support.js';

async function expectLayer(device, name: string, tensors: HostTensors, options = {}, accuracy = 'largest') {
  const call = { name, tensors, numbers: {}, options };
  const [actual, expected] = [await runCall(device, call), await referenceResults(call, runCall)];
  for (const key in expected)
    expectAccurate(`${name}: ${key}`, actual[key], expected[key], accuracy as never);
}

const coarse = (dtype: DType, ...shape: number[]) =>
  generate({ shape, dtype }, (i) => Math.round(40 * Math.sin(i * i)));

/** Boxes of 20x20 on a field of 500x500, where many are kept and many hidden in each slab. */
const boxes = (count: number) =>
  generate(
    { shape: [count, 4], dtype: 'float32' },
    (i) => 500 * (Math.abs(1e4 * Math.sin(i & ~2)) % 1) + (i & 2) * 10,
  );

test.for([
  ['a short row has one thread', 'softmax', { x: waves(500, 5) }, {}, [8]],
  ['a long row has a workgroup', 'softmax', { x: waves(600, 300) }, {}, [600]],
  ['neighbouring columns share a workgroup', 'sum', { x: waves(200, 83) }, { axis: 0 }, [11]],
  ['one very long row is split', 'sum', { x: waves(100_000) }, {}, [25, 1, 1]],
  ['so is each pass of a softmax', 'softmax', { x: waves(2, 50_000) }, {}, [26, 1, 26, 1, 391]],
  [
    'a vector times a matrix is a reduction',
    'linear',
    { x: waves(1, 300), weight: waves(130, 300) },
    {},
    [130],
  ],
  [
    'a small product with a long K splits it',
    'matmul',
    { a: waves(9, 2050), b: waves(2050, 7), bias: waves(7) },
    {},
    [4, 1],
  ],
  ['a transpose goes by tiles', 'transpose', { x: waves(3, 33, 70) }, { axes: [0, 2, 1] }, [18]],
  ['a long running sum goes by chunks', 'cumsum', { x: coarse('int64', 2, 5000) }, { axis: 1 }, [3, 3]],
  [
    'large windows go across and then down',
    'adaptiveAvgPool2d',
    { x: waves(1, 3, 40, 50) },
    { outputSize: 2 },
    [4, 1],
  ],
  [
    'top-k merges runs, and keeps the order of ties',
    'topk',
    { x: coarse('float32', 5000) },
    { k: 70 },
    undefined,
  ],
] as const)('%s', async ([, name, tensors, options, workgroups], { gpu, device }) => {
  const dispatches = dispatchesOn(gpu);
  await expectLayer(device, name, tensors, options);
  if (workgroups) expect(dispatches).toEqual(workgroups);
});

test.for([
  ['to the last box', {}],
  ['until it has enough', { maxOutputs: 900 }],
  ['until the scores are too low', { scoreThreshold: -0.5 }],
] as const)('suppression goes on past a slab, %s', async ([, options], { gpu, device }) => {
  const dispatches = dispatchesOn(gpu);
  const scores = generate({ shape: [2, 2100], dtype: 'float32' }, (i) => Math.sin(i * i));
  await expectLayer(device, 'nms', { boxes: boxes(2100), scores }, { iouThreshold: 0.3, ...options });
  expect(dispatches.slice(-6), 'many workgroups test each slab').toEqual([512, 2, 512, 2, 512, 2]);
});

test('many lists of boxes get short slabs', async ({ gpu, device }) => {
  dispatchesOn(gpu, { skip: true });
  const inputs = [device.zeros([1024, 4]), device.zeros([1000, 1024])];
  await LAYERS.nms(...inputs, { iouThreshold: 0.5, maxOutputs: 1 }).count.read();
  expect(device.memory().peakBytes).toBeLessThan(48 * 2 ** 20);
});

test.for(['sum', 'amin', 'amax'])('a scatter by %s, whose updates meet', async (reduce, { gpu, device }) => {
  const modules = callsOf(gpu, 'createShaderModule');
  const index = generate({ shape: [3000], dtype: 'int32' }, (i) => i % 3);
  const tensors = (dtype: DType) => ({ x: coarse(dtype, 4), index, updates: coarse(dtype, 3000) });
  await expectLayer(device, 'scatter', tensors('int32'), { reduce });
  expect(JSON.stringify(modules), 'integers need no retries').not.toMatch(/CompareExchange/);
  await expectLayer(device, 'scatter', tensors('float32'), { reduce }, 'exact');
});

test('division rounds as a CPU does', async ({ device }) => {
  const values = (seed: number) =>
    generate({ shape: [40_000], dtype: 'float32' }, (i) => Math.tan(seed * i + 1) * 3 ** (i % 9));
  await expectLayer(device, 'div', { a: values(1), b: values(Math.E) }, {}, 'exact');
});

test('sines hold for angles of any size', async ({ device }) => {
  const x = generate({ shape: [2000], dtype: 'float32' }, (i) => (-1) ** i * 2 ** (i / 14.5 - 10));
  for (const name of ['sin', 'cos']) await expectLayer(device, name, { x }, {}, 'own');
});

test('int64 keeps all its bits', async ({ device }) => {
  const edges = [0n, 1n, 3n, 2n ** 31n, 2n ** 32n - 1n, 2n ** 32n + 5n, 2n ** 53n + 1n, 2n ** 63n - 1n];
  const data = BigInt64Array.from([...edges, ...edges.map((value) => -value - 1n)]);
  const [a, b] = [[16, 1], [16]].map((shape) => ({ shape, dtype: 'int64', data }) as const);
  for (const name of ['add', 'sub', 'mul', 'div', 'fmod', 'pow', 'maximum', 'le'])
    await expectLayer(device, name, { a, b });
  await expectLayer(device, 'cast', { x: b }, { dtype: 'float32' }, 'exact');
});

test('a subnormal compares and rounds as itself', async ({ device }) => {
  const x = host([4], 'float32', [1e-45, -1e-45, 1e-39, 0]);
  for (const name of ['sign', 'floor', 'ceil', 'relu']) await expectLayer(device, name, { x }, {}, 'exact');
});

test('what needs float64 is NO_KERNEL', async ({ device }) => {
  for (const [name, dtype, options] of [
    ['relu', 'float64', {}],
    ['maxPool2d', 'int32', { kernelSize: 1 }],
  ] as const) {
    const call = { name, tensors: { x: coarse(dtype, 1, 1, 2, 2) }, numbers: {}, options };
    await expect(runCall(device, call)).rejects.toMatchObject(coded('NO_KERNEL', /WebGPU has no float64/));
  }
});
