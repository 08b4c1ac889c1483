/** The archive, unpacked outside the checkout and run on the emulated driver with no Node on the PATH. */
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { emulatedDriver, run } from '../../../backends/cuda/test/support.js';

const TOOLS = ['bash', 'env', 'dirname', 'mkdir', 'timeout', 'tee', 'grep', 'tail', 'sed', 'nproc'];

test('it is under 60 MiB, runs its parts, and fails when one does', async ({ skip }) => {
  const driver = await emulatedDriver(skip);
  const folder = mkdtempSync(join(tmpdir(), 'visionops-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [archive, bin] = [join(folder, 'visionops-gpu-check.tar.gz'), join(folder, 'bin')];
  const pack = fileURLToPath(new URL('../src/pack.ts', import.meta.url));
  expect(await run(process.execPath, ['--import', 'tsx', pack, folder])).toMatchObject({
    status: 0,
    stderr: '',
  });
  expect(statSync(archive).size).toBeLessThan(60 * 2 ** 20);
  await run('tar', ['xf', archive, '-C', folder]);

  mkdirSync(bin);
  for (const tool of TOOLS) symlinkSync(`/usr/bin/${tool}`, join(bin, tool));
  // The real one works only on a card. This drops its four arguments, and runs the rest.
  writeFileSync(join(bin, 'compute-sanitizer'), '#!/bin/sh\nshift 4; exec "$@"', { mode: 0o755 });
  const env = {
    ...{ ...driver, PATH: bin, NODE_PATH: '', OUT: folder, CHECK_FLAGS: '--match golden.*roiAlign' },
    BENCH_FLAGS: '--peers none --batch 1 --rounds 1 --set varied --filter project-80 --pass forward',
  };
  const check = (parts: string[], more = {}) =>
    run(join(folder, 'visionops-gpu-check/run.sh'), parts, { ...env, ...more });

  const { status, stdout } = await check(process.env.VK_ICD_FILENAMES ? [] : ['cuda', 'sanitizer', 'bench']);
  expect(status, stdout).toBe(0);
  const steps = ['cuda', 'memcheck', 'racecheck', 'synccheck', 'bench-float32', 'bench-float16'];
  expect(stdout.match(/^\S+(?=: passed)/gm)).toEqual(expect.arrayContaining(steps));
  expect(readFileSync(join(folder, 'float16.md'), 'utf8')).toMatch(/emulated card.*mobilenet-project-80/s);

  const broken = await check(['cuda'], { EMULATED_FAIL: 'cuLaunchKernel' });
  expect(broken).toMatchObject({ status: 1, stdout: expect.stringContaining('cuda: FAILED') });
  expect((await check(['cudnn'])).status).toBe(2);
});
