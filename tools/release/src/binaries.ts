/** The binaries that go into the per-platform packages. */
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Compiler } from '../../../backends/addon/scripts/compile.js';
import { type Platform, thisPlatform } from '../../../backends/addon/src/platform.js';
import { PACKAGE as CPU_NATIVE, unitsFor } from '../../../backends/cpu-native/scripts/units.js';
import { packageNamed } from './workspace.js';

export const NATIVE_BACKENDS: readonly string[] = ['cpu-native', 'cuda'];

export interface Binary extends Platform {
  readonly backend: string;
  readonly file: string;
  /** The licences of what is linked in and asks for a notice, by its name. */
  readonly licenses?: Readonly<Record<string, string>>;
}

/** What `npm run build` and `npm run build:cuda` have made. */
export function builtBinaries(): Binary[] {
  return NATIVE_BACKENDS.map((backend) => {
    const file = join(packageNamed(backend).folder, 'dist', 'visionops.node');
    return { backend, ...thisPlatform(), file };
  }).filter(({ file }) => existsSync(file));
}

/** For this machine's own system. The ordinary build has only its own instruction set, and keeps its symbols. */
export async function localBinaries(): Promise<Binary[]> {
  const compiler = await Compiler.cxx(CPU_NATIVE);
  const output = 'build/local/visionops.node';
  await compiler.buildAddon({
    units: unitsFor(compiler, process.arch),
    linkFlags: ['-s'],
    objects: `build/${process.arch}`,
    output,
  });
  return builtBinaries().map((binary) =>
    binary.backend === 'cpu-native' ? { ...binary, file: join(CPU_NATIVE, output) } : binary,
  );
}

/** Those built on other machines, each as `BACKEND-OS-CPU/visionops.node`. */
export function binariesIn(folder: string): Binary[] {
  const pattern = new RegExp(`^(${NATIVE_BACKENDS.join('|')})-(linux|darwin|win32)-(x64|arm64)(-musl)?$`);
  return readdirSync(folder).map((name) => {
    const [, backend, os, cpu, musl] = pattern.exec(name) ?? [];
    const file = join(folder, name, 'visionops.node');
    if (backend && existsSync(file))
      return { backend, os: os as NodeJS.Platform, cpu, libc: musl ? 'musl' : undefined, file };
    throw new Error(
      `--prebuilt takes folders like cpu-native-darwin-arm64/visionops.node, and found ${name}`,
    );
  });
}

export function skip(what: string, needed: string): Binary[] {
  console.warn(`Skipping the binary of ${what}: it needs ${needed}.`);
  return [];
}
