import { execFile, execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { PACKAGE } from '../scripts/toolkit.js';

type Skip = (reason: string) => never;

/** A test that lacks something is skipped with the reason, and fails under CI. */
export function lacking(skip: Skip, reason: string): never {
  if (process.env.CI === 'true') throw new Error(reason);
  return skip(reason);
}

/** The path of something that is built for the tests. */
export function built(skip: Skip, path: string) {
  if (existsSync(join(PACKAGE, path))) return join(PACKAGE, path);
  const command = path.includes('sanitized') ? 'npm run test:full' : 'npm test';
  return lacking(
    skip,
    `${path} is missing: \`${command}\` builds it where there is nvcc, on Linux and x86-64`,
  );
}

/** The environment in which a child process finds the emulated NVIDIA driver. */
export async function emulatedDriver(skip: Skip, kind: 'plain' | 'sanitized' = 'plain') {
  built(skip, 'dist/visionops.node');
  const env = {
    LD_LIBRARY_PATH: dirname(built(skip, `build/emulated-driver/${kind}/libcuda.so.1`)),
    VISIONOPS_CUDA_GUARD: '1',
  };
  if (kind === 'plain') return env;
  const runtime = execFileSync(process.env.CXX || 'c++', ['-print-file-name=libasan.so'], {
    encoding: 'utf8',
  });
  // Node itself never frees some of its memory.
  return { ...env, LD_PRELOAD: runtime.trim(), ASAN_OPTIONS: 'detect_leaks=0' };
}

export function run(command: string, args: string[], env = {}) {
  const options = { cwd: PACKAGE, maxBuffer: 1 << 26, env: { ...process.env, FORCE_COLOR: '0', ...env } };
  return new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(command, args, options, (error, stdout, stderr) =>
      resolve({ status: error ? (error.signal ?? error.code) : 0, stdout, stderr }),
    );
  });
}

/** Runs the conformance suite in a process with this environment. */
export async function expectConformance(env: object, ...flags: string[]) {
  const command = [
    '--import',
    'tsx',
    '../../tools/conformance/src/run.ts',
    '--backend=cuda',
    '--cache',
    ...flags,
  ];
  const { status, stdout, stderr } = await run(process.execPath, command, env);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout).toMatch(/emulated card.*\ncuda: [1-9]\d+ passed, 0 failed/);
}

const PRELUDE = `
  import { conv2d, conv2dBackward } from '@visionops/conv2d';
  import { createDevice, reference } from '@visionops/core';
  import { cuda } from '@visionops/cuda';
  const noise = (device, ...shape) =>
    device.tensor(Float32Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) => Math.sin(i * i)), shape);
  const outcome = (promise) => promise.then(() => 'fine', ({ code, message }) => code + ' ' + message);
`;

/** What the body of an async function returns in a process of its own, which must end well and silently. */
export async function evaluate(env: object, body: string) {
  const source = `${PRELUDE} console.log(JSON.stringify(await (async () => { ${body} })()));`;
  const { status, stdout, stderr } = await run(process.execPath, ['--input-type=module', '-e', source], env);
  if (status !== 0 || stderr) throw new Error(`the process ended with ${status}: ${stderr}`);
  return JSON.parse(stdout);
}

/** The kernels that the host can launch. */
export const KERNELS =
  readFileSync(join(PACKAGE, 'native/interface/kernels.inc'), 'utf8').match(/(?<=^KERNEL\()\w+/gm) ?? [];

/** The kernels that the emulated driver ran for the processes that `body` starts with these further variables. */
export async function kernelsRun(body: (env: object) => Promise<unknown>) {
  const folder = mkdtempSync(join(tmpdir(), 'visionops-'));
  try {
    await body({ EMULATED_LOG: join(folder, 'log') });
    return [...new Set(readFileSync(join(folder, 'log'), 'utf8').trim().split('\n'))].sort();
  } finally {
    rmSync(folder, { recursive: true });
  }
}
