import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGES, ROOT, readManifest, write } from '../src/workspace.js';
import { copyOfRepository, run } from './support.js';

/** Runs `changeset version` on a copy, and gives the part of each version that it raised. */
async function rehearse(id: string, bump: string) {
  const copy = await copyOfRepository();
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
  for (const pending of readdirSync(join(copy, '.changeset')))
    if (pending.endsWith('.md')) rmSync(join(copy, '.changeset', pending));
  write(join(copy, '.changeset/rehearsal.md'), `---\n'@visionops/${id}': ${bump}\n---\n\nA rehearsal.\n`);
  await run(copy, 'changeset', ['version']);
  const raised = PACKAGES.flatMap(({ id, folder, manifest }) => {
    const after = readManifest(join(copy, relative(ROOT, folder))).version.split('.');
    const part = manifest.version.split('.').findIndex((before, i) => before !== after[i]);
    return part < 0 ? [] : [[id, ['major', 'minor', 'patch'][part]]];
  });
  return Object.fromEntries(raised);
}

test('a minor release of core releases nothing else', async () => {
  expect(await rehearse('core', 'minor')).toEqual({ core: 'minor' });
});

test('a major release of core is a major release of everything', async () => {
  expect(await rehearse('core', 'major')).toEqual(
    Object.fromEntries(PACKAGES.map(({ id }) => [id, 'major'])),
  );
});

test('a fix to the shared native code releases both binaries', async () => {
  expect(await rehearse('addon', 'patch')).toEqual({ addon: 'patch', 'cpu-native': 'patch', cuda: 'patch' });
});
