/** What nvcc made of the kernels. */
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { built, KERNELS, lacking, run } from './support.js';

async function dump(skip: (reason: string) => never, ...flags: string[]) {
  const { status, stdout, stderr } = await run('cuobjdump', [...flags, built(skip, 'build/kernels.fatbin')]);
  if (status === 'ENOENT')
    lacking(
      skip,
      "cuobjdump is not on the PATH; it is in the CUDA toolkit, and in conda-forge's cuda-cuobjdump",
    );
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return stdout;
}

test.for(['sm_75', 'sm_80', 'sm_90'])(
  '%s has every kernel, and none spills or has a stack',
  async (target, { skip }) => {
    const usage = await dump(skip, '--dump-resource-usage', '--gpu-architecture', target);
    const found = [...usage.matchAll(/Function (\w+):\n.*(STACK:\d+).*(LOCAL:\d+)/g)].map((match) =>
      match.slice(1).join(' '),
    );
    expect(KERNELS.length).toBeGreaterThan(50);
    expect(found.sort()).toEqual(KERNELS.map((name) => `${name} STACK:0 LOCAL:0`).sort());
  },
);

test('newer cards get PTX of every kernel', async ({ skip }) => {
  const entries = (await dump(skip, '--dump-ptx')).match(/(?<=\.entry )\w+/g) ?? [];
  expect(entries.sort()).toEqual([...KERNELS].sort());
});

test('the addon carries the fatbin', ({ skip }) => {
  const [addon, fatbin] = ['dist/visionops.node', 'build/kernels.fatbin'].map((path) =>
    readFileSync(built(skip, path)),
  );
  expect(addon.includes(fatbin)).toBe(true);
});
