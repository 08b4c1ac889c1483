/** What the checks of the published binaries share. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect } from 'vitest';
import { type Platform, platformName } from '../../../backends/addon/src/platform.js';
import { fromConda } from '../src/conda.js';
import { ROOT, write } from '../src/workspace.js';
import { allTarballs, emptyFolder, install, run, tarball } from './support.js';

/** The binary in a packed per-platform package. */
export async function binaryOf(packed: string, id: string) {
  const folder = emptyFolder(id);
  await run(folder, 'tar', ['-xzf', tarball(packed, id)]);
  return join(folder, 'package/visionops.node');
}

/** Offers npm every platform's binary, as the registry would, and expects it to choose that one's. */
export async function installFor(packed: string, platform: Platform) {
  const { os, cpu, libc } = platform;
  const machine = [`--os=${os}`, `--cpu=${cpu}`, `--libc=${libc ?? 'glibc'}`];
  const project = await install(['--save-optional', ...machine, ...allTarballs(packed)]);
  const binaries = readdirSync(join(project, 'node_modules/@visionops')).filter((id) =>
    /^(cpu-native|cuda)-/.test(id),
  );
  expect(binaries).toEqual([`cpu-native-${platformName(platform)}`]);
  return project;
}

export async function llvm(tool: 'objdump' | 'readobj', ...args: string[]) {
  return (await run(ROOT, join(await fromConda(['llvm-tools=20']), `bin/llvm-${tool}`), args)).stdout;
}

/** The first group of each match. */
export function allOf(text: string, pattern: RegExp) {
  return Array.from(text.matchAll(pattern), ([, found]) => found);
}

export const ENTRY_POINTS = ['napi_register_module_v1', 'node_api_module_get_api_version_v1'];

interface Conformance {
  readonly backend?: string;
  readonly suite?: 'operators' | 'layers';
  readonly runs: number;
  readonly env?: Record<string, string>;
}

/** Gives the line that describes the device. */
export async function expectConformance(
  project: string,
  [node, ...flags]: readonly string[],
  { backend = 'cpu-native', suite = 'operators', runs, env = {} }: Conformance,
) {
  const { outputFiles } = await build({
    entryPoints: [join(ROOT, 'tools/conformance/src/run.ts')],
    ...{ bundle: true, format: 'esm', platform: 'node', external: ['@visionops/*'], write: false },
  } as const);
  write(join(project, 'conformance.js'), outputFiles[0].text);
  const args = ['conformance.js', '--backend', backend, '--suite', suite, '--runs', `${runs}`];
  const { stdout } = await run(project, node, [...flags, ...args], env);
  console.log(stdout);
  expect(stdout).toMatch(/\d+ passed, 0 failed$/);
  return stdout.split('\n')[0];
}

/** Runs runtime.js, which leans on the system's threads, unwinder and maths library. */
export async function expectRuntimeToWork(project: string, [node, ...flags]: readonly string[]) {
  write(join(project, 'runtime.js'), readFileSync(new URL('runtime.js', import.meta.url), 'utf8'));
  const { stdout, stderr } = await run(project, node, [...flags, 'runtime.js']);
  expect({ stdout, stderr }).toEqual({ stdout: 'done', stderr: '' });
}
