import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const CACHE = fileURLToPath(new URL('../../../.cache/bench', import.meta.url));
const PYTHON_PACKAGES = ['pytorch-cpu', 'torchvision=*=cpu*', 'onnx'];
const OPENVINO_PACKAGES = ['libopenvino=2026.4', 'libopenvino-intel-cpu-plugin', 'libopenvino-onnx-frontend'];

/** Runs a set-up command with its output on stderr, away from the tables. */
export function runSetup(command: string, args: readonly string[], remedy: string): void {
  const { error, status } = spawnSync(command, args, { stdio: ['ignore', 2, 2] });
  if (error) throw new Error(`${command} could not be started (${error.message}). ${remedy}`);
  if (status !== 0) throw new Error(`${command} failed. ${remedy}`);
}

/** A cache folder that `fill` has made from `recipe`. One that is unfinished or from another recipe is made again. */
export function cached(name: string, recipe: string, fill: (folder: string) => void): string {
  const folder = join(CACHE, name);
  const stamp = `${folder}.recipe`;
  if (existsSync(folder) && existsSync(stamp) && readFileSync(stamp, 'utf8') === recipe) return folder;
  console.error(`Setting up ${name} in ${folder}`);
  for (const path of [stamp, folder]) rmSync(path, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  fill(folder);
  writeFileSync(stamp, recipe);
  return folder;
}

/** The folder that npm `packages` can be required from. */
export function installNodePeer(name: string, packages: readonly string[]): string {
  return cached(name, packages.join(' '), (folder) => {
    const args = ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', ...packages];
    runSetup('npm', args, 'Check the connection to the npm registry, or pass --peers none.');
  });
}

/** The prefix that conda-forge's `packages` are in. */
function installCondaPeer(name: string, packages: readonly string[], alternative: string): string {
  const folder = cached(name, packages.join(' '), (folder) => {
    const args = ['create', '--yes', '--quiet', '--prefix', join(folder, 'env'), '--override-channels'];
    const remedy = `Install micromamba (https://mamba.readthedocs.io), or ${alternative}.`;
    runSetup('micromamba', [...args, '--channel', 'conda-forge', ...packages], remedy);
  });
  return join(folder, 'env');
}

/** An interpreter that has torch, torchvision and onnx. */
export function installPython(): string {
  if (process.env.VISIONOPS_BENCH_PYTHON) return process.env.VISIONOPS_BENCH_PYTHON;
  const alternative =
    'set VISIONOPS_BENCH_PYTHON to a Python that has torch, torchvision and onnx, or pass --peers none';
  return join(installCondaPeer('python', PYTHON_PACKAGES, alternative), 'bin', 'python');
}

export function installOpenvino(): string {
  return installCondaPeer('openvino', OPENVINO_PACKAGES, 'name the other peers in --peers');
}
