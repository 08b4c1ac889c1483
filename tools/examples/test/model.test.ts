import { createDevice } from '@visionops/core';
import { expect, test } from 'vitest';
import { makeInput } from '../src/model/inputs.js';
import { describeModel, describeProfile } from '../src/model/report.js';
import { shapeFor } from '../src/model/shapes.js';
import { paint } from './support.js';

const size = { height: 20, width: 30 };

test.each([
  [
    [null, 3, null, null],
    [1, 3, 20, 30],
  ],
  [
    [null, null, null, null],
    [1, 3, 20, 30],
  ],
  [
    [null, null, null, 3],
    [1, 20, 30, 3],
  ],
  [
    [null, 3, 48, null],
    [1, 3, 48, 30],
  ],
  [
    [3, null, null],
    [3, 20, 30],
  ],
  [
    [null, 8, 3, null, null],
    [1, 8, 3, 20, 30],
  ],
  [
    [null, 2],
    [1, 2],
  ],
])('free sizes in %j become %j', (shape, chosen) => {
  expect(shapeFor({ shape, dtype: 'float32' }, size)).toEqual(chosen);
});

test.each([
  ['float32', [2, 3, 1, 1], 'the photo', [1, 0, 0, 1, 0, 0]],
  ['uint8', [1, 5, 1, 3], 'the photo', Array(5).fill([255, 0, 0]).flat()],
  ['int8', [1, 3, 1, 1], 'the photo', [127, -128, -128]],
  ['int64', [2], 'ones', [1n, 1n]],
] as const)('an input of %s %j holds %s', async (dtype, shape, source, values) => {
  const red = paint(2, 2, () => [255, 0, 0]);
  const input = makeInput(await createDevice(), { dtype, shape }, size, red);
  expect([input.source, [...(await input.tensor.read())]]).toEqual([source, values]);
});

test.each([
  ['signed', 'RGB', 'stretch', [1, -0.6, -1]],
  ['bytes', 'BGR', 'cover', [0, 51, 255]],
  ['imagenet', 'BGR', 'stretch', [-0.406 / 0.225, (0.2 - 0.456) / 0.224, (1 - 0.485) / 0.229]],
  ['bytes', 'RGB', 'letterbox', [114, 114, 114]],
] as const)('with %s levels, %s and %s, the first pixel is %j', async (range, order, fit, expected) => {
  const wide = paint(6, 2, () => [255, 51, 0]);
  const spec = { dtype: 'float32', shape: [1, 6, 6, 3] } as const;
  const { tensor } = makeInput(await createDevice(), spec, size, wide, { range, order, fit });
  expect([...(await tensor.read()).subarray(0, 3)]).toEqual(
    expected.map((value) => expect.closeTo(value, 4)),
  );
});

test('all that a model lacks is listed, with nothing that a terminal would obey', () => {
  const unsupported = ['the operator Det', "the operator DFT: node '\x1b[2J'"];
  const report = describeModel({
    inputs: {},
    outputs: {},
    opset: 19,
    operators: {},
    externalFiles: [],
    unsupported,
  });
  expect(report).toContain("Not supported. It needs\n  the operator Det\n  the operator DFT: node ' [2J'");
});

test('a profile sums each kernel, and names what was fused into the slowest steps', () => {
  const step = (kernel: string, milliseconds: number, ...operators: string[]) => ({
    kernel,
    milliseconds,
    shape: [2],
    calls: operators.map((operator) => ({ operator, label: `node ${operator}` })),
  });
  const steps = [step('copy@1', 3), step('conv2d@2', 1, 'conv2d'), step('conv2d@2', 6, 'conv2d', 'relu')];
  expect(describeProfile(steps, 2).replace(/ +/g, ' ').trim().split('\n')).toEqual([
    'Time by kernel',
    ' ms share steps kernel',
    ' 7.00 70.0% 2 conv2d',
    ' 3.00 30.0% 1 copy',
    '',
    'The slowest 2 of 3 steps',
    ' ms share kernel result fused calls first node',
    ' 6.00 60.0% conv2d [2] conv2d + relu node conv2d',
    ' 3.00 30.0% copy [2] a change of layout',
  ]);
});
