/** The checkout's publishable packages. */
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

type Ranges = Readonly<Record<string, string>>;

/** The fields of a package.json that packing reads. */
export interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly license: string;
  readonly engines: Ranges;
  readonly repository?: unknown;
  readonly exports: Readonly<Record<string, unknown>>;
  readonly scripts?: unknown;
  readonly dependencies?: Ranges;
  readonly peerDependencies?: Ranges;
  readonly devDependencies?: Ranges;
}

export interface Package {
  /** Its name without the scope. */
  readonly id: string;
  readonly folder: string;
  readonly manifest: Manifest;
}

export const PACKAGES: readonly Package[] = ['packages', 'backends']
  .flatMap((group) => readdirSync(join(ROOT, group)).map((id) => ({ id, folder: join(ROOT, group, id) })))
  .filter(({ folder }) => existsSync(join(folder, 'package.json')))
  .map(({ id, folder }) => ({ id, folder, manifest: readManifest(folder) }));

export function readManifest(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
}

export function packageNamed(name: string): Package {
  const found = PACKAGES.find(({ id, manifest }) => id === name || manifest.name === name);
  if (!found) throw new Error(`${name} is not a publishable package`);
  return found;
}

/** The specifiers that users import, without the scope: `core`, `core/plugin` and so on. */
export function entryPoints(): string[] {
  return PACKAGES.flatMap(({ id, manifest }) =>
    Object.keys(manifest.exports)
      .filter((subpath) => !subpath.startsWith('./internal'))
      .map((subpath) => id + subpath.slice(1)),
  );
}

export function write(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}
