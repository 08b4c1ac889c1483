import { readFileSync } from 'node:fs';
import type { Tensor } from '@visionops/core';
import { describe, expect, test } from 'vitest';
import { supportedOperators } from '../src/graph/support.js';
import { arrayOf, floats, longs, model, node, type Values } from './build.js';
import { CASES, modelOf } from './cases.js';
import { dispose, open, refusal, upload, valuesOf } from './support.js';

async function expectOutputs(outputs: Record<string, Tensor>, expected: Values[]): Promise<void> {
  for (const [index, wanted] of expected.entries()) {
    const y = outputs[`y${index}`];
    expect([y.dtype, y.shape]).toEqual([wanted.dtype, wanted.shape]);
    const close = (value) => expect.closeTo(value, 5 - Math.log10(Math.max(1, 2 * Math.abs(value))));
    if (y.dtype.startsWith('float')) expect(await valuesOf(y)).toEqual(wanted.values.map(close));
    else expect(await y.read()).toEqual(arrayOf(wanted));
  }
  dispose(outputs);
}

describe.each(CASES)('$operator at opset $opset, case %#, gives what onnxruntime gives', (entry) => {
  test.for([
    ['with every input fed', Number.POSITIVE_INFINITY],
    ['with the first input fed', 1],
    ['on initializers', 0],
  ] as const)('%s', async ([, firstStored]) => {
    const { bytes, fed } = modelOf(entry, firstStored);
    const { device, model } = await open(bytes);
    const inputs = upload(device, fed);
    expect(Object.values(model.outputs).map(({ dtype }) => dtype)).toEqual(
      entry.outputs.map(({ dtype }) => dtype),
    );
    // A later piece is uncompiled at first, then compiled, and then only replayed.
    for (let run = 0; run < 3; run++) await expectOutputs(await model.run(inputs), entry.outputs);
    const mustWait = firstStored > 1 || /^(Non|ConstantOfShape|Range)/.test(entry.operator);
    if (!mustWait) await expectOutputs(model.apply(inputs), entry.outputs);
    dispose(inputs);
  });
});

test('before opset 7 an operand broadcasts from an axis, and a slope runs along the channels', async () => {
  const nodes = [node('Add', 'x b', 'sum', { broadcast: 1, axis: 1 }), node('PRelu', 'x b', 'y')];
  const { run } = await open(
    model({ inputs: { x: [1, 2, 2] }, outputs: 'sum y', initializers: { b: floats([10, 20]) }, nodes }, 6),
  );
  expect(await run({ x: floats([1, -2, 3, -4], [1, 2, 2]) })).toEqual({
    sum: [11, 8, 23, 16],
    y: [1, -20, 3, -80],
  });
});

test('before opset 21 GroupNormalization has a scale and a bias for each group', async () => {
  const nodes = [node('GroupNormalization', 'x scale bias', 'y', { num_groups: 2, epsilon: { float: 0 } })];
  const initializers = { scale: floats([2, 3]), bias: floats([10, 20]) };
  const { run } = await open(model({ inputs: { x: [1, 4, 1] }, initializers, nodes }, 18));
  expect(await run({ x: floats([0, 2, 9, 5], [1, 4, 1]) })).toEqual({ y: [8, 12, 23, 17] });
});

test.for([
  [15, { training_mode: 1 }, 'y mean variance', [8, 23, 12, 17]],
  [13, {}, 'y mean variance savedMean savedVariance', [8, 23, 12, 17]],
  [13, {}, 'y _ _ _ _', [6, 27.5, 8, 21.5]],
] as const)(
  'in training mode alone, BatchNormalization takes its statistics from the batch: opset %i, case %#',
  async ([opset, mode, outputs, y]) => {
    const attributes = { ...mode, epsilon: { float: 0 } };
    const nodes = [node('BatchNormalization', 'x scale bias four four', outputs, attributes)];
    const initializers = { scale: floats([2, 3]), bias: floats([10, 20]), four: floats([4, 4]) };
    const { run } = await open(model({ inputs: { x: [2, 2, 1] }, initializers, nodes }, opset));
    expect(await run({ x: floats([0, 9, 2, 5], [2, 2, 1]) })).toEqual({ y });
  },
);

const halves = (values: number[], shape?: number[]): Values => ({
  ...floats(values, shape),
  dtype: 'float16',
});

test.for([
  [
    'Einsum',
    { equation: 'i,i,i->' },
    [halves([512, 512]), halves([512, 512]), halves([2 ** -10, 2 ** -10])],
    512,
  ],
  ['Einsum', { equation: 'ij,j->' }, [halves([32768, 32768], [2, 1]), halves([0.25])], 16384],
  ['ReduceSumSquare', {}, [halves(Array(64).fill(2 ** -13))], 2 ** -20],
] as const)('%s keeps the steps between in float32, case %#', async ([operator, attributes, inputs, y]) => {
  const entry = { operator, opset: 18, attributes, inputs: [...inputs], outputs: [halves([y])] };
  expect(await (await open(modelOf(entry, 0).bytes)).run()).toEqual({ y0: [y] });
});

test('LRN of an even size reaches further up the channels than down', async () => {
  const attributes = { size: 2, alpha: { float: 2 }, beta: { float: 1 }, bias: { float: 0 } };
  const { run } = await open(model({ inputs: { x: [1, 3] }, nodes: [node('LRN', 'x', 'y', attributes)] }));
  expect(await run({ x: floats([2, 2, 0.25], [1, 3]) })).toEqual({
    y: [0.25, expect.closeTo(32 / 65, 6), 4],
  });
});

test.for([
  ['ij,jk->ik->i', /is not an equation/],
  ['i1,jk', /is not an equation/],
  [`ij,ij${' '.repeat(1024)}`, /TOO_LARGE .* more than 1024 characters/],
  ['ij', /has 1 terms for 2 inputs/],
  ['ij,jk', /input 1 is \[2, 3\], which does not fit the term 'jk'/],
  ['ijk...,ij', /input 0 .* does not fit/],
  ['ij,ij->iz', /the output 'iz' must have only/],
  ['ij,ij->ii', /the output 'ii' must have only/],
] as const)('Einsum refuses a bad equation, case %#', async ([equation, message]) => {
  const bytes = model({ inputs: { x: [2, 3] }, nodes: [node('Einsum', 'x x', 'y', { equation })] });
  const x = floats([1, 2, 3, 4, 5, 6], [2, 3]);
  expect(await refusal(async () => (await open(bytes)).run({ x }))).toMatch(message);
});

describe('a tensor that is split into a sequence', () => {
  const x = floats([1, 2, 3, 4, 5, 6], [2, 3]);
  const picking = (sizes: Values | undefined, attributes: object, position: number) => {
    const nodes = [
      node('SplitToSequence', sizes ? 'x sizes' : 'x', 'parts', attributes),
      node('SequenceAt', 'parts position', 'y'),
      node('Shape', 'y', 'shape'),
    ];
    const initializers = { position: longs([position], []), ...(sizes && { sizes }) };
    return open(model({ inputs: { x: [2, 3] }, outputs: 'y shape', initializers, nodes }));
  };

  test.for([
    [undefined, {}, 1, { y: [4, 5, 6], shape: [1, 3] }],
    [undefined, { axis: -1, keepdims: 0 }, -3, { y: [1, 4], shape: [2] }],
    [longs([2], []), { axis: 1, keepdims: 0 }, -1, { y: [3, 6], shape: [2, 1] }],
    [longs([1, 0, 2]), { axis: 1 }, 2, { y: [2, 3, 5, 6], shape: [2, 2] }],
  ] as const)('gives a part, case %#', async ([sizes, attributes, position, expected]) => {
    const { run } = await picking(sizes, attributes, position);
    expect(await run({ x })).toEqual(expected);
  });

  test('has no part past its end', async () => {
    const { run } = await picking(undefined, {}, 2);
    expect(await refusal(() => run({ x }))).toMatch(/a sequence of 2 has no position 2/);
  });
});

describe.each(['mmcv', 'mmdeploy'])('the nodes of %s', (domain) => {
  const ramp = (shape: number[], period: number) =>
    floats(
      Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) => ((i * 7) % period) / 4 - 1),
      shape,
    );

  test.for([false, true])('deform as DeformConv does (modulated: %s)', async (isModulated) => {
    const initializers = {
      w: ramp([2, 1, 2, 2], 5),
      offset: ramp([1, 16, 3, 3], 9),
      mask: ramp([1, 8, 3, 3], 11),
      b: floats([1, 2]),
    };
    const padding = domain === 'mmdeploy' && !isModulated ? [1, 1, 0, 0] : [1, 0];
    const attributes = { stride: [2, 1], padding, dilation: [1, 2], groups: 2, deform_groups: 2 };
    const standard = { strides: [2, 1], pads: [1, 0, 1, 0], dilations: [1, 2], group: 2, offset_group: 2 };
    const nodes = isModulated
      ? [
          node(`${domain}::MMCVModulatedDeformConv2d`, 'x offset mask w b', 'y', attributes),
          node('DeformConv', 'x w offset b mask', 'z', standard),
        ]
      : [
          node(`${domain}::MMCVDeformConv2d`, 'x offset w', 'y', attributes),
          node('DeformConv', 'x w offset', 'z', standard),
        ];
    const { run } = await open(
      model({ inputs: { x: [1, 2, 4, 5] }, outputs: 'y z', initializers, nodes }, 19),
    );
    const { y, z } = await run({ x: ramp([1, 2, 4, 5], 13) });
    expect(new Set(z).size).toBeGreaterThan(9);
    expect(y).toEqual(z);
  });

  test.for([
    [1, 1.5],
    [0, 2],
  ])('align boxes (aligned: %i)', async ([aligned, centre]) => {
    const attributes = {
      output_height: 1,
      output_width: 1,
      spatial_scale: { float: 0.5 },
      sampling_ratio: 1,
      mode: 'avg',
      aligned,
    };
    const nodes = [node(`${domain}::MMCVRoiAlign`, 'x rois', 'y', attributes)];
    const { run } = await open(
      model({ inputs: { x: [2, 1, 1, 4] }, initializers: { rois: floats([1, 2, 0, 6, 2], [1, 5]) }, nodes }),
    );
    expect(await run({ x: floats([9, 9, 9, 9, 0, 1, 2, 3], [2, 1, 1, 4]) })).toEqual({ y: [centre] });
  });
});

test('every operator has a case, or a test of its own', () => {
  const elsewhere = /^(mm|Constant$|If$|Loop$)|Sequence/;
  const tested = new Set(CASES.map(({ operator }) => operator));
  expect(supportedOperators().filter((name) => !tested.has(name) && !elsewhere.test(name))).toEqual([]);
});

test('the table in docs/models.md lists the supported operators', () => {
  const page = readFileSync(new URL('../../../docs/models.md', import.meta.url), 'utf8');
  const section = page.split(/^## /m).find((part) => part.startsWith('Supported operators')) ?? '';
  const cells = section.split('\n').flatMap((line) => (line.startsWith('|') ? line.split('|')[2] : []));
  const listed = Array.from(cells.join().matchAll(/`([\w:]+)`/g), ([, name]) => name);
  expect(listed.sort()).toEqual(supportedOperators());
});
