/** The binaries that go into the per-platform packages. */
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { packageNamed } from './workspace.js';

export const NATIVE_BACKENDS: readonly string[] = ['cpu-native', 'cuda'];

export interface Binary {
  readonly backend: string;
  /** As `process.platform` and `process.arch` name them. */
  readonly os: string;
  readonly cpu: string;
  readonly file: string;
}

/** Those that `npm run build:cuda` has made for this machine. */
export function localBinaries(): Binary[] {
  return NATIVE_BACKENDS.map((backend) => {
    const file = join(packageNamed(backend).folder, 'dist', 'visionops.node');
    return { backend, os: process.platform, cpu: process.arch, file };
  }).filter(({ file }) => existsSync(file));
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
