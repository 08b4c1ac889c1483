/** cpu-native's kernels, and the queue and pool that it shares with cuda, under ASan, UBSan and TSan. */
import { describe, expect, test } from 'vitest';
import { CHECKS } from '../../conformance/src/checks/index.js';
import { LAYER_CHECKS } from '../../conformance/src/layers/index.js';
import { launch, racesIn, sanitized } from './programs/launch.js';

describe('under ASan and UBSan', () => {
  // The scratch memory of several threads is one block, in which an overrun could hide.
  test('the conformance suite passes on one thread', { timeout: 600_000 }, async ({ skip }) => {
    const { file, env } = sanitized(skip, 'address');
    const stdout = `${Object.values(CHECKS).flat().length}\n`;
    expect(await launch(env, 'conform.ts', file, '1', '0.03')).toEqual({ status: 0, stdout, stderr: '' });
  });

  test.for(Object.keys(LAYER_CHECKS))(
    'on one thread: %s',
    { timeout: 600_000 },
    async (section, { skip }) => {
      const { file, env } = sanitized(skip, 'address');
      const stdout = `${LAYER_CHECKS[section].length}\n`;
      expect(await launch(env, 'conform.ts', file, '1', '0.2', section)).toEqual({
        status: 0,
        stdout,
        stderr: '',
      });
    },
  );

  test('hostile shapes and values pass on three', async ({ skip }) => {
    const { file, env } = sanitized(skip, 'address');
    const section = 'hostile shapes and values';
    const stdout = `${CHECKS[section].length}\n`;
    expect(await launch(env, 'conform.ts', file, '3', '0.3', section)).toEqual({
      status: 0,
      stdout,
      stderr: '',
    });
  });

  test.for([
    ['crowd', 0],
    ['terminate', 0],
    ['exit', 7],
  ])('threads and devices: %s', async ([scenario, status], { skip }) => {
    const { file, env } = sanitized(skip, 'address');
    expect(await launch(env, 'life.js', file, scenario)).toEqual({ status, stdout: '', stderr: '' });
  });

  test.for([
    ['a read within the margin', /^read\n$/],
    ['a write within the margin', /^a kernel wrote outside its memory\n$/],
    ['a read past the margin', /AddressSanitizer: use-after-poison/],
    ['a read past the margin of huge pages', /AddressSanitizer: use-after-poison/],
    ['a read before the start', /AddressSanitizer: use-after-poison/],
    ['a read of memory back in the pool', /AddressSanitizer: use-after-poison/],
    ['an overflow', /runtime error: signed integer overflow/],
  ])('a kernel with %s gives %s', async ([fault, outcome], { skip }) => {
    const { file, env } = sanitized(skip, 'address');
    const unsymbolized = { ...env, ASAN_OPTIONS: `${env.ASAN_OPTIONS} symbolize=0`, UBSAN_OPTIONS: '' };
    const { stdout, stderr } = await launch(unsymbolized, 'planted.js', file, fault);
    expect(stdout + stderr).toMatch(outcome);
  });
});

describe('under TSan', () => {
  test.for(['crowd', 'terminate'])('threads and devices: %s', async (scenario, { skip }) => {
    const { file, env } = sanitized(skip, 'thread');
    const { status, stderr } = await launch(env, 'life.js', file, scenario);
    expect(racesIn(stderr)).toEqual([]);
    expect(status, stderr).toBe(0);
  });

  test('a planted race is reported', async ({ skip }) => {
    const { file, env } = sanitized(skip, 'thread');
    expect(racesIn((await launch(env, 'planted.js', file, 'a race')).stderr)).not.toEqual([]);
  });
});
