import { execFile, execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { buildStandIn } from '../scripts/stand-in.js';
import { findToolkit, PACKAGE } from '../scripts/toolkit.js';

type Skip = (reason: string) => never;

/** A test that lacks something is skipped with the reason, and fails under CI. */
export function lacking(skip: Skip, reason: string): never {
  if (process.env.CI === 'true') throw new Error(reason);
  return skip(reason);
}

export async function toolkit(skip: Skip) {
  const found = process.platform === 'linux' && process.arch === 'x64' && (await findToolkit());
  if (!found) return lacking(skip, 'the CUDA tests need nvcc, on Linux and x86-64');
  if (!existsSync(join(PACKAGE, 'dist/visionops.node')))
    return lacking(skip, 'run `npm run build:cuda` first');
  return found;
}

const built = new Map<string, Promise<string>>();

/** The environment in which a child process finds the stand-in for NVIDIA's driver. */
export async function standIn(skip: Skip, kind: 'plain' | 'sanitized' = 'plain') {
  const found = await toolkit(skip);
  if (!built.has(kind)) built.set(kind, buildStandIn(found, kind));
  const env = { LD_LIBRARY_PATH: await built.get(kind), VISIONOPS_CUDA_GUARD: '1' };
  if (kind === 'plain') return env;
  const runtime = execFileSync(process.env.CXX || 'c++', ['-print-file-name=libasan.so'], {
    encoding: 'utf8',
  });
  // Node itself never frees some of its memory.
  return { ...env, LD_PRELOAD: runtime.trim(), ASAN_OPTIONS: 'detect_leaks=0' };
}

export function run(command: string, args: string[], env = {}) {
  const options = { cwd: PACKAGE, env: { ...process.env, FORCE_COLOR: '0', ...env } };
  return new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(command, args, options, (error, stdout, stderr) =>
      resolve({ status: error ? (error.signal ?? error.code) : 0, stdout, stderr }),
    );
  });
}

const PRELUDE = `
  import { conv2d, conv2dBackward } from '@visionops/conv2d';
  import { createDevice, reference } from '@visionops/core';
  import { cuda } from '@visionops/cuda';
  const ramp = (device, ...shape) =>
    device.tensor(Float32Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) => Math.sin(i)), shape);
  const outcome = (promise) => promise.then(() => 'fine', ({ code, message }) => code + ' ' + message);
`;

/** What the body of an async function returns in a process of its own, which must end well and silently. */
export async function evaluate(env: object, body: string) {
  const source = `${PRELUDE} console.log(JSON.stringify(await (async () => { ${body} })()));`;
  const { status, stdout, stderr } = await run(process.execPath, ['--input-type=module', '-e', source], env);
  if (status !== 0 || stderr) throw new Error(`the process ended with ${status}: ${stderr}`);
  return JSON.parse(stdout);
}
