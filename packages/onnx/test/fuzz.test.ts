/** A damaged file runs, or is refused with an OpError. Either way it leaves nothing on the device. */
import { createDevice } from '@visionops/core';
import { loadOnnx } from '@visionops/onnx';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { external, floats, graph, longs, model, node, TRUE, type Values } from './build.js';
import { CASES, modelOf } from './cases.js';
import { dispose, refusal, upload } from './support.js';

const longRuns = Number(process.env.VISIONOPS_FUZZ_RUNS || 0);
if (longRuns > 0) vi.setConfig({ testTimeout: 0 });
const runs = longRuns > 0 ? { numRuns: longRuns } : { numRuns: 1500, seed: 1 };

const device = await createDevice();
const options = { maxElements: 4096, maxIterations: 20, externalData: () => new Uint8Array(16) };

async function survives({ bytes, fed }: { bytes: Uint8Array; fed: Record<string, Values> }): Promise<string> {
  const inputs = upload(device, fed);
  const outcome = await refusal(async () => {
    const loaded = await loadOnnx(device, bytes, options);
    await loaded.run(inputs).then(dispose).finally(loaded.dispose);
  });
  dispose(inputs);
  expect(device.memory().tensors).toBe(0);
  return outcome.split(' ')[0];
}

const branch = graph({ outputs: 'a', nodes: [node('Add', 'v w', 'a')] });
const body = graph({
  inputs: { i: undefined, c: undefined, v: undefined },
  outputs: 'c n v',
  nodes: [node('If', 'c', 'n', { then_branch: branch, else_branch: branch })],
});
const LOOP = {
  bytes: model({
    inputs: { x: [2] },
    outputs: 'y s',
    initializers: { m: longs([3], []), t: TRUE, w: external('w', [2], { location: 'w', offset: 8 }) },
    nodes: [node('Loop', 'm t x', 'y s', { body })],
  }),
  fed: { x: floats([1, 2]) },
};

const anyCase = fc.noBias(fc.constantFrom(...CASES));
const anySplit = fc.constantFrom(0, 1, Number.POSITIVE_INFINITY);

test('bytes that are changed', async () => {
  const byte = fc.oneof(fc.nat(255), fc.nat(12), fc.constantFrom(...Buffer.from('cinvxy')));
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat(9999)), byte), { minLength: 1, maxLength: 2 });
  const files = fc.oneof(
    fc.constant(LOOP),
    fc.tuple(anyCase, anySplit).map(([entry, split]) => modelOf(entry, split)),
  );
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(files, edits, async ({ bytes, fed }, changes) => {
      const damaged = Uint8Array.from(bytes);
      for (const [at, value] of changes) damaged[at % damaged.length] = value;
      outcomes.add(await survives({ bytes: damaged, fed }));
    }),
    runs,
  );
  expect([...outcomes]).toEqual(expect.arrayContaining(['accepted', 'INVALID_ARGUMENT', 'UNSUPPORTED']));
});

test('nodes whose inputs and attributes are changed', async () => {
  const integer = fc.constantFrom(-(2 ** 40), -2, -1, 0, 1, 2, 3, 9, 2 ** 15, 2 ** 31 - 1, 2 ** 40);
  const integers = fc.array(integer, { maxLength: 5 });
  const float = fc.constantFrom(0, -1, 0.5, 1, 1e9, Number.NaN, Number.POSITIVE_INFINITY);
  const input = fc.oneof(
    fc.constantFrom(null, ...CASES.flatMap(({ inputs }) => inputs)),
    integers.map((values) => longs(values)),
    fc.array(float, { maxLength: 4 }).map((values) => floats(values)),
  );
  const attribute = fc.oneof(
    integer,
    integers,
    float.map((value) => ({ float: value })),
  );
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(
      anyCase,
      anySplit,
      fc.noBias(fc.nat(99)),
      input,
      attribute,
      async (entry, split, at, values, setting) => {
        const names = Object.keys(entry.attributes);
        const place = at % (entry.inputs.length + names.length);
        const changed =
          place < names.length
            ? { ...entry, attributes: { ...entry.attributes, [names[place]]: setting } }
            : { ...entry, inputs: entry.inputs.with(place - names.length, values) };
        outcomes.add(await survives(modelOf(changed, split)));
      },
    ),
    runs,
  );
  expect([...outcomes]).toEqual(expect.arrayContaining(['accepted', 'SHAPE_MISMATCH', 'TOO_LARGE']));
});
