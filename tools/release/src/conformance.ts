/** The conformance checks as a package, for those who write a kernel or a backend outside this repository. */
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { published, stageManifest } from './stage.js';
import { PACKAGES, packageNamed, ROOT, readManifest } from './workspace.js';

const FOLDER = join(ROOT, 'tools/conformance');

/** What `./checks` imports. The other peers are for `./layers` alone. */
const NEEDED = ['core', 'conv2d', 'conv2d-transpose', 'deformable-conv', 'roi-pooling', 'temporal-shift'];

export async function stageConformance(target: string): Promise<void> {
  const { name, dependencies = {} } = readManifest(FOLDER);
  const { version, license, repository } = packageNamed('core').manifest;
  // The checks are given a device, so they need core and the operators, and no backend.
  const peers = PACKAGES.filter(
    ({ folder, manifest }) => folder.startsWith(join(ROOT, 'packages')) && manifest.name in dependencies,
  ).map(({ manifest }) => [manifest.name, dependencies[manifest.name]]);
  const optional = peers.filter(([peer]) => !NEEDED.some((id) => peer === `@visionops/${id}`));
  stageManifest(
    {
      ...{ name, version, license, repository, type: 'module', sideEffects: false },
      description: 'The checks that every visionops kernel and backend must pass',
      // The golden values are a JSON import.
      engines: { node: '>=20.10' },
      exports: {
        './checks': { types: './dist/src/checks/index.d.ts', default: './dist/src/checks/index.js' },
        './layers': { types: './dist/src/layers/index.d.ts', default: './dist/src/layers/index.js' },
      },
      dependencies: { 'fast-check': dependencies['fast-check'] },
      peerDependencies: published(Object.fromEntries(peers)),
      peerDependenciesMeta: Object.fromEntries(optional.map(([peer]) => [peer, { optional: true }])),
    },
    target,
  );
  copyFileSync(join(FOLDER, 'README.md'), join(target, 'README.md'));
  const args = ['-p', join(FOLDER, 'tsconfig.pack.json'), '--outDir', join(target, 'dist')];
  await execa('tsc', args, { preferLocal: true, localDir: ROOT });
}
