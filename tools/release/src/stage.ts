/** Lays a package out in a folder as it is published. */
import { copyFileSync, cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { folderOf } from '../../../backends/addon/scripts/compile.js';
import { platformName } from '../../../backends/addon/src/platform.js';
import { type Binary, NATIVE_BACKENDS } from './binaries.js';
import { stageSource } from './source.js';
import { type Package, packageNamed, ROOT, write } from './workspace.js';

export function published(ranges: Readonly<Record<string, string>>): Record<string, string> {
  const resolved = Object.entries(ranges).map(([name, range]) => {
    if (!range.startsWith('workspace:')) return [name, range];
    const prefix = { 'workspace:^': '^', 'workspace:*': '' }[range];
    if (prefix === undefined) throw new Error(`${name} must be workspace:^ or workspace:*, got ${range}`);
    return [name, prefix + packageNamed(name).manifest.version];
  });
  return Object.fromEntries(resolved);
}

export function stageManifest(manifest: object, target: string): void {
  write(join(target, 'package.json'), `${JSON.stringify(manifest, undefined, 2)}\n`);
  copyFileSync(join(ROOT, 'LICENSE'), join(target, 'LICENSE'));
}

export function prebuiltName(binary: Binary): string {
  return `@visionops/${binary.backend}-${platformName(binary)}`;
}

/** Going by the sources leaves out what a deleted one has left in dist/. */
function compiledOutputs(folder: string): string[] {
  return readdirSync(join(folder, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((source) => /(?<!\.d)\.c?ts$/.test(source))
    .flatMap((source) => ['.$1js', '.d.$1ts'].map((ending) => source.replace(/\.(c?)ts$/, ending)));
}

/** Its scripts are bundled. An install from a git URL has no binaries if its machine has no compiler for them. */
function wasmOutputs(folder: string): string[] {
  const binaries = readdirSync(join(folder, 'dist')).filter((file) => file.endsWith('.wasm'));
  return ['index.js', 'index.d.ts', 'worker.js', ...binaries];
}

/** Those of `binaries` that are this package's become its optional dependencies. */
export async function stagePackage(
  { id, folder, manifest }: Package,
  target: string,
  binaries: readonly Binary[] = [],
): Promise<void> {
  const { scripts: _scripts, devDependencies: _tools, dependencies, peerDependencies, ...kept } = manifest;
  const prebuilt = binaries.filter(({ backend }) => backend === id).map(prebuiltName);
  const isNative = NATIVE_BACKENDS.includes(id);
  stageManifest(
    {
      ...kept,
      ...(isNative && { files: ['dist', 'build.js', 'source.tgz'] }),
      dependencies: dependencies && published(dependencies),
      peerDependencies: peerDependencies && published(peerDependencies),
      ...(prebuilt.length > 0 && {
        optionalDependencies: Object.fromEntries(prebuilt.map((name) => [name, manifest.version])),
      }),
    },
    target,
  );
  if (existsSync(join(folder, 'README.md')))
    copyFileSync(join(folder, 'README.md'), join(target, 'README.md'));
  for (const file of id === 'wasm' ? wasmOutputs(folder) : compiledOutputs(folder))
    cpSync(join(folder, 'dist', file), join(target, 'dist', file));
  if (isNative) await stageSource(folder, target);
}

export function stagePrebuilt(binary: Binary, target: string): void {
  const { backend, os, cpu, libc = 'glibc', file } = binary;
  const { name, version, license, engines, repository } = packageNamed(backend).manifest;
  const description = `The binary of ${name} for ${platformName(binary)}`;
  stageManifest(
    {
      ...{ name: prebuiltName(binary), version, description, license, repository, engines },
      ...{ os: [os], cpu: [cpu], libc: os === 'linux' ? [libc] : undefined },
      ...{ type: 'commonjs', main: 'visionops.node' },
    },
    target,
  );
  copyFileSync(file, join(target, 'visionops.node'));
  const licenses = { 'node-addon-api': join(folderOf('node-addon-api'), 'LICENSE.md'), ...binary.licenses };
  for (const [of, license] of Object.entries(licenses))
    copyFileSync(license, join(target, `LICENSE.${of}.md`));
  write(
    join(target, 'README.md'),
    `# ${prebuiltName(binary)}\n\n${description}. Install \`${name}\` instead.\n`,
  );
}
