import { createDevice, type Device } from '@visionops/core';
import { loadNpy, loadSafetensors, saveNpy, saveSafetensors } from '@visionops/io';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { contents, fixture, npy, refusal, safetensors } from './support.js';

const device = await createDevice();
const longRuns = Number(process.env.VISIONOPS_FUZZ_RUNS || 0);
if (!Number.isInteger(longRuns)) throw new Error('VISIONOPS_FUZZ_RUNS must be a whole number');
if (longRuns > 0) vi.setConfig({ testTimeout: 0 });

/** A brief run repeats its cases. A long one draws new ones, and a failure prints their seed. */
const runs = (brief: number) =>
  longRuns > 0 ? { numRuns: Math.max(brief, longRuns) } : { numRuns: brief, seed: 1 };

const TOKENS = [
  ...'{}[](),:"\'\\-. \n\0\xff',
  '0',
  '9',
  '1e99',
  '99999999999',
  'null',
  'True',
  'F64',
  '>',
  '\\"',
];
const edits = fc.array(
  fc.record({
    at: fc.noBias(fc.nat(9999)),
    remove: fc.nat(3),
    insert: fc.oneof(fc.constantFrom('', ...TOKENS), fc.nat(255).map(String.fromCharCode)),
  }),
  { minLength: 1, maxLength: 3 },
);

function edited(bytes: Buffer, changes: { at: number; remove: number; insert: string }[]): Buffer {
  const characters = [...bytes.toString('latin1')];
  for (const { at, remove, insert } of changes) characters.splice(at % characters.length, remove, insert);
  return Buffer.from(characters.join(''), 'latin1');
}

/** Edits land anywhere, or in a header whose length is then corrected, so that they get past the first checks. */
function damaged(
  file: Buffer,
  start: number,
  end: number,
  rebuild: (header: Buffer, data: Uint8Array) => Buffer,
) {
  const data = new Uint8Array(file.subarray(end));
  return fc.oneof(
    edits.map((changes) => edited(file, changes)),
    edits.map((changes) => rebuild(edited(file.subarray(start, end), changes), data)),
  );
}

function damagedSafetensors(name: string) {
  const file = fixture(`${name}.safetensors`);
  return damaged(file, 8, 8 + file.readUInt32LE(), safetensors);
}

function damagedNpy(name: string) {
  return damaged(fixture(`npy/${name}.npy`), 10, 128, (header, data) => npy(header.toString('latin1'), data));
}

test.each<[string, (device: Device, file: Buffer) => unknown, fc.Arbitrary<Buffer>[]]>([
  ['safetensors', loadSafetensors, ['native', 'widened'].map(damagedSafetensors)],
  ['.npy', loadNpy, ['scalar', 'empty', 'uint8', 'big-endian-fortran'].map(damagedNpy)],
])('a damaged %s file loads within its size, or gets an OpError and leaves nothing', (_, load, files) => {
  const outcomes = new Set<string>();
  const property = fc.property(fc.oneof(...files), (file) => {
    device.scope(() => {
      const before = device.memory().liveBytes;
      const outcome = refusal(() => load(device, file));
      outcomes.add(outcome.split(' ')[0]);
      expect(device.memory().liveBytes - before).toBeLessThanOrEqual(
        outcome === 'accepted' ? 4 * file.length : 0,
      );
      expect(outcome.length).toBeLessThan(1000);
    });
  });
  fc.assert(property, runs(3000));
  expect([...outcomes]).toEqual(expect.arrayContaining(['accepted', 'INVALID_ARGUMENT', 'DTYPE_MISMATCH']));
});

const tensors = fc
  .tuple(
    fc.constantFrom('float64', 'float32', 'float16', 'int64', 'int32', 'int8'),
    fc.array(fc.nat(3), { maxLength: 4 }),
  )
  .chain(([dtype, shape]) => {
    const length = shape.reduce((a, b) => a * b, 1);
    const values = fc.array(fc.integer({ min: -128, max: 127 }), { minLength: length, maxLength: length });
    return values.map((data) => ({ data, shape, dtype }));
  });

test('any tensors under any names come back as they were saved', async () => {
  const names = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: fc.constantFrom(...'{}":\\,0') }));
  const property = fc.asyncProperty(fc.dictionary(names, tensors, { maxKeys: 5 }), async (drawn) => {
    const device = await createDevice();
    const saved = Object.fromEntries(
      Object.entries(drawn).map(([name, { data, shape, dtype }]) => [
        name,
        device.tensor(data, shape, dtype),
      ]),
    );
    const loaded = loadSafetensors(device, await saveSafetensors(saved));
    expect(Object.keys(loaded).sort()).toEqual(Object.keys(saved).sort());
    for (const [name, tensor] of Object.entries(saved)) {
      expect(await contents(loaded[name])).toEqual(await contents(tensor));
      expect(await contents(loadNpy(device, await saveNpy(tensor)))).toEqual(await contents(tensor));
    }
    await device.close();
  });
  await fc.assert(property, runs(200));
});
