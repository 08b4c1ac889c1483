import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { diskCache, hashOfCode } from '../src/disk-cache.js';
import { host } from '../src/host.js';

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'visionops-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const CALL = {
  name: 'conv2d',
  inputs: { x: host([1, 2], 'float32', [0, 0]) },
  options: { limit: Number.POSITIVE_INFINITY, shift: 0 },
  want: { x: { add: host([1], 'float32', [1]) } },
};
const RESULTS = { y: host([3], 'float32', [Number.NaN, -0, 1]), count: host([1], 'int64', [7]) };

test('a later run gets the same bits without computing', async () => {
  const root = temporaryFolder();
  const compute = vi.fn(async () => RESULTS);
  await diskCache(root, 'a', 0)(CALL, compute);
  expect(await diskCache(root, 'a', 0)(structuredClone(CALL), compute)).toEqual(RESULTS);
  expect(compute).toHaveBeenCalledOnce();
});

test.for(
  Object.entries({
    function: { name: 'conv2dTranspose' },
    value: { inputs: { x: host([1, 2], 'float32', [0, -0]) } },
    shape: { inputs: { x: host([2, 1], 'float32', [0, 0]) } },
    dtype: { inputs: { x: host([1, 2], 'int32', [0, 0]) } },
    infinity: { options: { limit: Number.NEGATIVE_INFINITY, shift: 0 } },
    zero: { options: { limit: Number.POSITIVE_INFINITY, shift: -0 } },
    target: { want: { x: { add: host([1], 'float32', [2]) } } },
  }),
)('a call with another %s is computed', async ([, change]) => {
  const cache = diskCache(temporaryFolder(), 'a', 0);
  await cache(CALL, async () => RESULTS);
  expect(await cache({ ...CALL, ...change }, async () => ({}))).toEqual({});
});

test('a change to the code, however deep, drops every result', async () => {
  const [root, code] = [temporaryFolder(), temporaryFolder()];
  mkdirSync(join(code, 'deep'));
  const cacheFor = (source: string) => {
    writeFileSync(join(code, 'deep/reference.js'), source);
    return diskCache(root, hashOfCode([code]), 0);
  };
  await cacheFor('a + b')(CALL, async () => RESULTS);
  expect(await cacheFor('a - b')(CALL, async () => ({}))).toEqual({});
  expect(readdirSync(root)).toHaveLength(1);
});
