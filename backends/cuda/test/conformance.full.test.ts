import { expect, test } from 'vitest';
import { emulatedDriver, expectConformance, KERNELS, kernelsRun, run } from './support.js';

const timeout = 400_000;

test('a small card passes the generated cases, which run every kernel that has no test of its own', {
  timeout,
}, async ({ skip }) => {
  const env = await emulatedDriver(skip);
  const kernels = await kernelsRun((log) =>
    Promise.all([
      expectConformance({ ...env, ...log }, '--runs', '0.3', '--match', '^(?!golden|edge|queue)'),
      expectConformance({ ...env, ...log }, '--suite=layers', '--runs=0.2'),
    ]),
  );
  const hasNone = (name: string) => !/tf32|^deformable.*f16|^depthwise.*f16x|^fill$/.test(name);
  expect(kernels.filter(hasNone)).toEqual(KERNELS.filter(hasNone).sort());
});

// With many multiprocessors, the host takes smaller tiles and splits more sums.
test('a large card conforms, under ASan and UBSan', { timeout }, async ({ skip }) => {
  const env = {
    ...(await emulatedDriver(skip, 'sanitized')),
    EMULATED_PROCESSORS: '132',
    EMULATED_CAPABILITY: '75',
  };
  await expectConformance(env, '--runs', '0.01', '--seed', '2', '--match', '^(golden|edge|against)');
  await expectConformance(
    env,
    '--suite=layers',
    '--runs=0.01',
    '--seed=2',
    '--match=^layers (against|on hostile ind)',
  );
});

test('real blocks agree with PyTorch', async ({ skip }) => {
  const vitest = ['vitest', 'run', '--root', '../..', '--typecheck.enabled=false', '--reporter=json'];
  const { stdout } = await run(
    'npx',
    [...vitest, 'examples/test/parity', '-t', 'cuda'],
    await emulatedDriver(skip),
  );
  expect(JSON.parse(stdout)).toMatchObject({ numPassedTests: 7, numFailedTests: 0 });
});
