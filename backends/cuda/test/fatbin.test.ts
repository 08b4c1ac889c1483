/** What nvcc made of the kernels, and which drivers can run the result. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FATBIN, findToolkit, PINNED_VERSION } from '../scripts/toolkit.js';
import { built, DRIVER_FUNCTIONS, dump, KERNELS, lacking, resourceUsage } from './support.js';

const toolkit = await findToolkit();

test('Turing to Blackwell have every kernel, and none spills or has a stack', async ({ skip }) => {
  const usage = await resourceUsage(skip);
  const known = [75, 80, 90, 100, 120].filter((each) => toolkit?.architectures.includes(each));
  expect(Object.keys(usage).map(Number)).toEqual(known);
  expect(KERNELS.length).toBeGreaterThan(50);
  // CUDA's own sine and cosine keep a few words there, for huge arguments.
  const stackOf = (name: string) => (/^(map|reduce)_f/.test(name) ? expect.toBeOneOf([0, 32, 40]) : 0);
  const lean = Object.fromEntries(
    KERNELS.map((name) => [name, { registers: expect.any(Number), stack: stackOf(name), local: 0 }]),
  );
  for (const [architecture, kernels] of Object.entries(usage)) expect(kernels, architecture).toEqual(lean);
});

test('newer cards get PTX of every kernel', async ({ skip }) => {
  const entries = (await dump(skip, '--dump-ptx')).match(/(?<=\.entry )\w+/g) ?? [];
  expect(entries.sort()).toEqual([...KERNELS].sort());
});

test('the addon carries the fatbin', ({ skip }) => {
  const [addon, fatbin] = ['dist/visionops.node', FATBIN].map((path) => readFileSync(built(skip, path)));
  expect(addon.includes(fatbin)).toBe(true);
});

/** The toolkit, if it is the one whose code runs on driver 525. */
function pinned(skip: (reason: string) => never) {
  if (toolkit?.version === PINNED_VERSION) return toolkit;
  return lacking(skip, `the toolkit is not CUDA ${PINNED_VERSION}, which .ci/run installs`);
}

test('nothing is compressed with Zstandard, which drivers before 550 cannot read', ({ skip }) => {
  pinned(skip);
  const fatbin = readFileSync(built(skip, FATBIN));
  // An entry's header has its own size at byte 4, and its payload's at byte 8.
  const starts: string[] = [];
  for (let entry = fatbin.readUInt16LE(6); entry < fatbin.length; ) {
    const payload = entry + fatbin.readUInt32LE(entry + 4);
    starts.push(fatbin.toString('hex', payload, payload + 4));
    entry = payload + fatbin.readUInt32LE(entry + 8);
  }
  expect(starts).toHaveLength(6);
  expect(starts).not.toContain('28b52ffd');
});

test("by NVIDIA's header, CUDA 12.0 has every function that is asked of the driver", ({ skip }) => {
  const header = readFileSync(join(pinned(skip).includes[1], 'cudaTypedefs.h'), 'utf8');
  const versionOf = (name: string) =>
    Number(new RegExp(`#define PFN_${name} .*?(\\d{4,5})`).exec(header)?.[1]);
  expect(versionOf('cuGraphAddNode')).toBeGreaterThan(12000);
  expect(DRIVER_FUNCTIONS).toContain('cuGraphLaunch');
  expect(DRIVER_FUNCTIONS.filter((name) => !(versionOf(name) <= 12000))).toEqual([]);
});
