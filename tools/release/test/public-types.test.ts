import { join } from 'node:path';
import { expect, test } from 'vitest';
import { entryPoints, PACKAGES, type Package } from '../src/workspace.js';
import { surfaceOf } from './declarations.js';

function describePackage({ id, folder, manifest }: Package): string {
  const surfaces = Object.entries(manifest.exports)
    .map(([subpath, { types }]) => ({ entry: id + subpath.slice(1), file: join(folder, types) }))
    .filter(({ entry }) => entryPoints().includes(entry))
    .map(({ entry, file }) => ({ entry, ...surfaceOf(file) }));
  const exports = surfaces.map(
    ({ entry, names }) =>
      `// @visionops/${entry} exports\n${names
        .sort()
        .map((name) => `//   ${name}\n`)
        .join('')}`,
  );
  const declarations = new Set(surfaces.flatMap(({ declarations }) => declarations).sort());
  return [...exports, ...declarations].join('\n');
}

test('the public types are those of the snapshot', async () => {
  const packages = PACKAGES.map(describePackage).filter(Boolean);
  await expect(`${packages.join('\n\n')}\n`).toMatchFileSnapshot('../public-types.snap');
});
