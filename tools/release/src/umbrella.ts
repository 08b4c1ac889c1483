/** Writes bundle/, the whole of the `visionops` package that an install from a git URL gives. */
import { copyFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { builtBinaries } from './binaries.js';
import { stagePackage } from './stage.js';
import { entryPoints, PACKAGES, ROOT, write } from './workspace.js';

const BUNDLE = join(ROOT, 'bundle');
const SCOPE = join(BUNDLE, 'node_modules', '@visionops');

rmSync(BUNDLE, { recursive: true, force: true });
for (const member of PACKAGES) await stagePackage(member, join(SCOPE, member.id));
for (const { backend, file } of builtBinaries())
  copyFileSync(file, join(SCOPE, backend, 'dist', 'visionops.node'));
for (const entry of entryPoints())
  for (const ending of ['.js', '.d.ts'])
    write(join(BUNDLE, entry + ending), `export * from '@visionops/${entry}';\n`);
