import { execFile, execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { expect } from 'vitest';
import { FATBIN, findToolkit, PACKAGE } from '../scripts/toolkit.js';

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

/** Runs the body of an async function in a process of its own, which prints what it returns. */
export function execute(env: object, body: string) {
  const source = `${PRELUDE} console.log(JSON.stringify(await (async () => { ${body} })()));`;
  return run(process.execPath, ['--input-type=module', '-e', source], env);
}

/** What the body of an async function returns in a process of its own, which must end well and silently. */
export async function evaluate(env: object, body: string) {
  const { status, stdout, stderr } = await execute(env, body);
  if (status !== 0 || stderr) throw new Error(`the process ended with ${status}: ${stderr}`);
  return JSON.parse(stdout);
}

/** The kernels that the host can launch. */
export const KERNELS =
  readFileSync(join(PACKAGE, 'native/interface/kernels.inc'), 'utf8').match(/(?<=^KERNEL\()\w+/gm) ?? [];

/** The driver's functions that the host looks up. */
export const DRIVER_FUNCTIONS =
  readFileSync(join(PACKAGE, 'native/host/driver.h'), 'utf8').match(/(?<=ENTRY\()cu\w+/g) ?? [];

async function withFile<Value>(body: (path: string) => Promise<Value>) {
  const folder = mkdtempSync(join(tmpdir(), 'visionops-'));
  try {
    return await body(join(folder, 'file'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The kernels that the emulated driver ran for the processes that `body` starts with these further variables. */
export function kernelsRun(body: (env: object) => Promise<unknown>) {
  return withFile(async (log) => {
    await body({ EMULATED_LOG: log });
    return [...new Set(readFileSync(log, 'utf8').trim().split('\n'))].sort();
  });
}

const TRACING = `
  const { readFileSync } = await import('node:fs');
  const events = () => readFileSync(process.env.EMULATED_TRACE, 'utf8').split('\\n').slice(0, -1).map((line) => JSON.parse(line));
  async function traced(device, work) {
    await device.idle();
    const first = events().length;
    await work();
    await device.idle();
    const [all, counts] = [events().slice(first), {}];
    for (const { call, wait } of all) if (call ?? wait) counts[call ?? wait] = (counts[call ?? wait] ?? 0) + 1;
    return { counts, kernels: all.filter(({ kernel }) => kernel) };
  }
`;

/**
 * As `evaluate`, with `traced(device, work)`. That gives what the driver saw of the work and one `idle()`: the
 * `counts` of its functions and of `blocking` and `spinning` waits, and the `kernels` that ran.
 */
export function evaluateTraced(env: object, body: string) {
  return withFile((trace) => evaluate({ ...env, EMULATED_TRACE: trace }, TRACING + body));
}

/** What cuobjdump says of the fatbin. The toolkit's own comes first. */
export async function dump(skip: Skip, ...flags: string[]) {
  const fatbin = built(skip, FATBIN);
  const PATH = dirname((await findToolkit())?.nvcc.command ?? '') + delimiter + process.env.PATH;
  const { status, stdout, stderr } = await run('cuobjdump', [...flags, fatbin], { PATH });
  if (status === 'ENOENT')
    lacking(skip, "cuobjdump is missing; it is in the CUDA toolkit, and in conda-forge's cuda-cuobjdump");
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return stdout;
}

/** Each kernel's registers and its bytes of stack and local memory, by architecture. */
export async function resourceUsage(skip: Skip) {
  const cubins = (await dump(skip, '--dump-resource-usage')).split('Fatbin elf code').slice(1);
  const usageIn = (cubin: string) =>
    [...cubin.matchAll(/Function (\w+):\n.*REG:(\d+) STACK:(\d+).*LOCAL:(\d+)/g)].map(
      ([, name, registers, stack, local]) =>
        [name, { registers: +registers, stack: +stack, local: +local }] as const,
    );
  return Object.fromEntries(
    cubins.map((cubin) => [/arch = sm_(\d+)/.exec(cubin)?.[1], Object.fromEntries(usageIn(cubin))]),
  );
}
