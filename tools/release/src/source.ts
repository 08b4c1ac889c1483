/** A native backend's source, with its headers and build scripts, so that building it downloads nothing. */
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { transformSync } from 'esbuild';
import { execa } from 'execa';
import { folderOf } from '../../../backends/addon/scripts/compile.js';
import { packageNamed, write } from './workspace.js';

const HEADER_PACKAGES = ['node-addon-api', 'node-api-headers'];

function transpile(source: string, target: string): void {
  write(target, transformSync(readFileSync(source, 'utf8'), { loader: 'ts', target: 'node20' }).code);
}

/** Writes source.tgz and build.js. An archive takes a sixth of the room, and few users ever open it. */
export async function stageSource(backend: string, target: string): Promise<void> {
  const addon = packageNamed('addon').folder;
  const tree = mkdtempSync(join(target, 'source-'));
  for (const [name, folder] of Object.entries({ addon, backend })) {
    for (const part of ['native', 'package.json'])
      cpSync(join(folder, part), join(tree, name, part), { recursive: true });
    for (const script of readdirSync(join(folder, 'scripts')))
      transpile(join(folder, 'scripts', script), join(tree, name, 'scripts', script.replace(/\.ts$/, '.js')));
  }
  if (basename(backend) === 'cpu-native')
    cpSync(join(backend, '..', 'cpu-kernels'), join(tree, 'cpu-kernels'), { recursive: true });
  for (const name of HEADER_PACKAGES)
    cpSync(folderOf(name), join(tree, 'node_modules', name), { recursive: true });
  await execa('tar', ['-czf', '../source.tgz', ...readdirSync(tree)], { cwd: tree });
  rmSync(tree, { recursive: true });
  transpile(join(addon, 'scripts', 'build-packed.ts'), join(target, 'build.js'));
}
