/** Each pass by itself, on the graph that a small function traces to. The random graphs hold their values. */
import { conv2d } from '@visionops/conv2d';
import { createDevice, type Device } from '@visionops/core';
import * as E from '@visionops/elementwise';
import { linear } from '@visionops/matmul';
import { batchNorm, groupNorm, layerNorm, softmax } from '@visionops/normalization';
import { maxPool2d } from '@visionops/pooling';
import { concat, expand, pad, slice, transpose } from '@visionops/rearrange';
import { amax, mean, sum } from '@visionops/reduce';
import { temporalShift } from '@visionops/temporal-shift';
import { beforeEach, describe, expect, test } from 'vitest';
import { optimize } from '../dist/optimize.js';
import { assignLayouts } from '../dist/passes/assign-layouts.js';
import { elideCopies } from '../dist/passes/elide-copies.js';
import { foldPads } from '../dist/passes/fold-pads.js';
import { fuseEpilogues } from '../dist/passes/fuse-epilogues.js';
import { fuseMaps } from '../dist/passes/fuse-maps.js';
import { mergeCopies } from '../dist/passes/merge-copies.js';
import { prune } from '../dist/passes/prune.js';
import { writeInPlace } from '../dist/passes/write-in-place.js';
import { atOnce } from '../dist/slices.js';
import { trace } from '../dist/trace.js';

let device: Device;

beforeEach(async () => {
  device = await createDevice();
});

const ANY = { images: undefined, supports: () => true };
const CHANNELS_LAST = { ...ANY, images: { layout: 'NHWC' } } as const;
const MIXED = { ...ANY, images: { layout: 'NHWC', mixed: true } } as const;
const VERSION_1 = { ...ANY, supports: ({ kernel }) => kernel.id.endsWith('@1') };

const zeros = (...shape: number[]) => device.zeros(shape);
const conv = (x, options = {}) => conv2d(x, device.zeros([8, x.shape[1], 1, 1], x.dtype), options);
const toLast = (x) => transpose(x, { axes: [0, 2, 3, 1] });
const toFirst = (x) => transpose(x, { axes: [0, 3, 1, 2] });

function graphOf(fn, dtype = 'float32' as const) {
  const spec = { shape: [2, 8, 5, 6], dtype };
  const results = ({ x, other }) => ({ ...[fn(x, other)].flat() });
  return atOnce(trace(device, results, { x: spec, other: spec })).graph;
}

/** Those that a replay runs. */
const stepsOf = ({ nodes }) =>
  nodes.filter(({ outputs }) => Object.values(outputs)[0].buffer.kind === 'activation');
const kernelsOf = (graph) =>
  stepsOf(graph)
    .map(({ kernel }) => kernel.id.replace('@1', ''))
    .join(' ');

test('prune drops what no result needs', () => {
  const graph = graphOf((x) => [conv(x), E.exp(x)][1]);
  expect([graph, prune(graph)].map(kernelsOf)).toEqual(['conv2d map', 'map']);
});

describe('elideCopies', () => {
  test.each([
    [
      'a map reads through a transpose and a slice',
      (x) => E.exp(slice(toLast(x), { axis: 1, step: 2 })),
      'map',
    ],
    ['a transpose and its inverse cancel', (x) => conv(toFirst(toLast(x))), 'conv2d'],
    ['a convolution needs a dense tensor', (x) => conv(toLast(x)), 'copy conv2d'],
    ['no strides flatten a transpose', (x) => E.exp(toLast(x).reshape([-1])), 'copy map'],
  ])('%s', (_, fn, kernels) => expect(kernelsOf(elideCopies(graphOf(fn)))).toBe(kernels));
});

describe('mergeCopies', () => {
  const part = (x, channel, frame) =>
    slice(x, { axis: [0, 1], start: [frame, channel], end: [frame + 1, channel + 4] });
  const after = (x, value = 0) => pad(x, { axis: 0, padding: [[0, 1]], value });
  const before = (x) => pad(x, { axis: 0, padding: [[1, 0]] });
  const merged = (fn) => mergeCopies(elideCopies(graphOf(fn)));

  test('a shift that is spelt with slices, pads and a concat is one copy', () => {
    const { nodes } = merged((x) => concat([after(part(x, 0, 1)), before(part(x, 4, 0))], { axis: 1 }));
    expect(nodes).toMatchObject([
      { params: { fill: 0, pieces: [{ start: [0, 0, 0, 0] }, { start: [1, 4, 0, 0] }] } },
    ]);
  });

  test('two fills need two copies', () => {
    const graph = merged((x) => concat([after(part(x, 0, 1), 7), before(part(x, 4, 0))], { axis: 1 }));
    expect(graph.nodes.map(({ params }) => params.fill)).toEqual([0, 7]);
  });
});

test('foldPads takes a border of zeros, and no other', () => {
  const padded = (axis, value) => (x) => conv(pad(x, { axis, padding: [[1, 2]], value }), { padding: 1 });
  expect(foldPads(graphOf(padded(3, 0))).nodes).toMatchObject([
    { params: { x: { width: 6 }, rows: { before: 1, after: 1 }, columns: { before: 2, after: 3 } } },
  ]);
  for (const fn of [padded(3, 1), padded(1, 0)]) expect(kernelsOf(foldPads(graphOf(fn)))).toBe('copy conv2d');
});

describe('fuseMaps', () => {
  const rows = { axis: -1, keepDims: true };
  const speltLayerNorm = (x) => {
    const centred = E.sub(x, mean(x, rows));
    return E.mul(E.div(centred, E.sqrt(E.add(mean(E.pow(centred, 2), rows), 1e-5))), zeros(6));
  };
  const speltSoftmax = (x) => {
    const powers = E.exp(E.sub(x, amax(x, rows)));
    return E.div(powers, sum(powers, rows));
  };
  const twice = (y) => [E.exp(y), E.sin(y)];
  const through = (dtype) => (x) => E.exp(E.cast(E.cast(x, { dtype }), { dtype: 'float32' }));
  const repeated = (step, times) => (x) => Array.from({ length: times }).reduce(step, x);

  test.each([
    ['a chain that forks and joins', (x, other) => E.add(...twice(E.mul(x, other))), 'map'],
    ['a comparison', (x) => E.where(E.gt(x, 0), x, E.exp(x)), 'map'],
    ['a layer norm', speltLayerNorm, 'reduce'],
    ['a softmax', speltSoftmax, 'reduce'],
    ['not what two results read', (x) => twice(E.neg(x)), 'map map map'],
    ['not what is repeated', (x) => E.mul(x, E.exp(slice(x, { axis: 1, end: 1 }))), 'copy map map'],
    ['not a cast to an integer', through('int32'), 'map map'],
    ['not a cast to float16', through('float16'), 'map map'],
    ['not rows along other axes', (x) => softmax(softmax(x, { axis: 1 }), { axis: 2 }), 'reduce reduce'],
    ['not past the most instructions', repeated((y) => E.sin(y), 150), 'map map'],
    ['not past the most operands', repeated((y) => E.add(y, zeros(6)), 40), 'map map'],
  ])('%s', (_, fn, kernels) => expect(kernelsOf(fuseMaps(graphOf(fn)))).toBe(kernels));

  test('a row value that is only expanded is computed once for each row', () => {
    const graph = graphOf((x) => E.exp(expand(mean(x, rows), { shape: x.shape })));
    expect(kernelsOf(fuseMaps(elideCopies(graph)))).toBe('reduce copy');
  });
});

describe('fuseEpilogues', () => {
  const normalized = (x) => batchNorm(x, zeros(8), zeros(8));
  const fused = (fn, target = ANY, dtype?) =>
    elideCopies(atOnce(fuseEpilogues(fuseMaps(graphOf(fn, dtype)), target)));

  test('it can pause between any two kernels that it has planned', () => {
    let planned = 0;
    const graph = graphOf((x) => [1, 2, 3].reduce((y) => E.silu(conv(y)), x));
    const work = optimize(graph, { ...ANY, supports: () => ++planned > 0 });
    const counts = new Set(Array.from(work, () => planned));
    expect([...counts].slice(0, 4)).toEqual([0, 1, 2, 3]);
  });
  const kindsOf = ({ inputs }) =>
    Object.entries(inputs).map(([name, { buffer }]) => `${name}: ${buffer.kind}`);

  test('BatchNorm, a residual and relu all go into the convolution', () => {
    const [step, ...others] = stepsOf(fused((x, other) => E.relu(E.add(other, normalized(conv(x))))));
    expect(others).toEqual([]);
    expect(kindsOf(step)).toEqual(['x: input', 'weight: constant', 'bias: constant', 'residual: input']);
    expect(step).toMatchObject({ kernel: { id: 'conv2d@1' }, params: { activation: { kind: 'relu' } } });
  });

  test.each([
    [E.relu6, { kind: 'clamp', low: 0, high: 6 }],
    [(y) => E.clamp(y, { max: 2 }), { kind: 'clamp', low: -Infinity, high: 2 }],
    [(y) => E.leakyRelu(y, { negativeSlope: 0.25 }), { kind: 'leakyRelu', slope: 0.25 }],
    [E.sigmoid, { kind: 'sigmoid' }],
  ])('a classic activation needs no epilogue: %#', (activate, activation) =>
    expect(stepsOf(fused((x) => activate(conv(x))))).toMatchObject([{ params: { activation } }]),
  );

  test.each([
    ['any other is an epilogue', (x) => E.mul(E.silu(conv(x)), zeros(8, 1, 1)), 'conv2d@2', 'conv2d map'],
    ['as much as needs no other tensor', (x) => E.mul(E.silu(conv(x)), x), 'conv2d@2 map', 'conv2d map'],
    ['one of two is the residual', (x) => E.add(conv(x), E.relu(conv(x))), 'conv2d conv2d', 'conv2d conv2d'],
    [
      'not a result that is also returned',
      (x) => [conv(x)].flatMap((y) => [y, E.relu(y)]),
      'conv2d map',
      'conv2d map',
    ],
    ['not an infinite scale', (x) => E.div(conv(x), 0), 'conv2d@2', 'conv2d map'],
    ['a product takes a residual', (x) => E.add(linear(x, zeros(6, 6)), x), 'gemm@2', 'gemm map'],
    [
      'or both it and a bias',
      (x) => E.add(linear(x, zeros(6, 6), { bias: zeros(6) }), x),
      'gemm@2',
      'gemm map',
    ],
  ])('%s', (_, fn, kernels, withoutVersion2) =>
    expect([fused(fn), fused(fn, VERSION_1)].map(kernelsOf)).toEqual([kernels, withoutVersion2]),
  );

  test('a float16 weight is not scaled, and a float16 result is not stored halfway', () => {
    const [scaled] = stepsOf(fused((x) => E.mul(conv(x), 1e-4), ANY, 'float16'));
    expect(kindsOf(scaled)).toEqual(['x: input', 'weight: weight']);
    expect(kernelsOf(fused((x) => E.mul(E.exp(conv(x)), x), ANY, 'float16'))).toBe('conv2d map');
  });
});

describe('assignLayouts', () => {
  const laidOut = (fn, target = CHANNELS_LAST) =>
    elideCopies(assignLayouts(elideCopies(graphOf(fn)), target));
  const between = (middle) => (x) => conv(middle(conv(x)));
  const shuffle = (y) => transpose(y.reshape([2, 2, 4, 5, 6]), { axes: [0, 2, 1, 3, 4] }).reshape(y.shape);

  test.each([
    ['a map', E.exp, 'map'],
    ['pooling', (y) => maxPool2d(y, { kernelSize: 2 }), 'window'],
    ['a concat', (y) => concat([y, y], { axis: 1 }), 'copy'],
    ['a group norm', (y) => groupNorm(y, { groups: 2 }), 'reduce'],
    ['a softmax over joined axes', (y) => softmax(y.reshape([2, -1])).reshape(y.shape), 'reduce'],
    ['an operator with a layout option', (y) => temporalShift(y, { segments: 2 }), 'temporalShift'],
    ['a channel shuffle', shuffle, 'copy'],
  ])('images stay channels-last through %s', (_, middle, kernel) => {
    const graph = laidOut(between(middle));
    expect(kernelsOf(graph)).toBe(`copy conv2d ${kernel} conv2d copy`);
  });

  test('a backend with no preference keeps the graph', () => {
    const graph = graphOf(between(E.exp));
    expect(assignLayouts(graph, ANY)).toBe(graph);
  });

  test('one that mixes layouts reads the input as it lies', () => {
    const [first] = laidOut((x) => conv(x), MIXED).nodes;
    expect(first.params).toMatchObject({ x: { layout: 'NCHW' }, y: { layout: 'NHWC' } });
  });
});

describe('writeInPlace', () => {
  const joined = (...parts) => concat(parts, { axis: 1 });
  test.each([
    ['parts that primitives write', (x) => joined(E.exp(x), softmax(x)), 'map reduce'],
    ['and a copy of each other part', (x) => joined(x, E.exp(x)), 'map copy'],
    [
      'not a part that another is made of',
      (x) => [E.exp(x)].map((y) => joined(y, softmax(y))),
      'map reduce copy',
    ],
    ['not a part that comes twice', (x) => [E.exp(x)].map((y) => joined(y, y)), 'map copy'],
    ['not what needs a fill', (x) => pad(E.exp(x), { axis: 0, padding: [[1, 0]] }), 'map copy'],
  ])('%s', (_, fn, kernels) => expect(kernelsOf(writeInPlace(graphOf(fn), ANY))).toBe(kernels));
});

test('together, they leave a ConvNeXt block no copy and no map', () => {
  const block = (x) => {
    const normalized = layerNorm(toLast(conv(x)), { weight: zeros(8) });
    const wide = E.gelu(linear(normalized, zeros(32, 8), { bias: zeros(32) }));
    return E.add(x, E.mul(toFirst(linear(wide, zeros(8, 32), { bias: zeros(8) })), zeros(8, 1, 1)));
  };
  const graph = atOnce(
    optimize(
      graphOf((x) => conv(block(conv(x)))),
      MIXED,
    ),
  );
  expect(kernelsOf(graph)).toBe('conv2d conv2d reduce gemm@2 gemm@2 conv2d');
});
