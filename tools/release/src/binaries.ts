/** The binaries that go into the per-platform packages. */
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Compiler } from '../../../backends/addon/scripts/compile.js';
import { PACKAGE as CPU_NATIVE, unitsFor } from '../../../backends/cpu-native/scripts/units.js';
import { packageNamed } from './workspace.js';

export const NATIVE_BACKENDS: readonly string[] = ['cpu-native', 'cuda'];

export interface Binary {
  readonly backend: string;
  /** As `process.platform` and `process.arch` name them. */
  readonly os: string;
  readonly cpu: string;
  readonly file: string;
}

/** The ordinary build has only this machine's instruction set. */
async function cpuNativeInFull(): Promise<string> {
  const compiler = await Compiler.cxx(CPU_NATIVE);
  const output = 'build/local/visionops.node';
  await compiler.buildAddon({
    units: unitsFor(compiler, process.arch),
    objects: `build/${process.arch}`,
    output,
  });
  return join(CPU_NATIVE, output);
}

/** For this machine's own system. CUDA's is the one that `npm run build:cuda` has made. */
export async function localBinaries(): Promise<Binary[]> {
  const files = {
    'cpu-native': await cpuNativeInFull(),
    cuda: join(packageNamed('cuda').folder, 'dist', 'visionops.node'),
  };
  return Object.entries(files)
    .map(([backend, file]) => {
      return { backend, os: process.platform, cpu: process.arch, file };
    })
    .filter(({ file }) => existsSync(file));
}

/** Those built on other machines, each as `BACKEND-OS-CPU/visionops.node`. */
export function binariesIn(folder: string): Binary[] {
  const pattern = new RegExp(`^(${NATIVE_BACKENDS.join('|')})-(linux|darwin|win32)-(x64|arm64)$`);
  return readdirSync(folder).map((name) => {
    const [, backend, os, cpu] = pattern.exec(name) ?? [];
    const file = join(folder, name, 'visionops.node');
    if (backend && existsSync(file)) return { backend, os, cpu, file };
    throw new Error(
      `--prebuilt takes folders like cpu-native-darwin-arm64/visionops.node, and found ${name}`,
    );
  });
}
