/** The GPU backends' part of `npm run fuzz`. The brief form is in their own conformance tests. */
import { expect, test } from 'vitest';
import { emulatedDriver, lacking } from '../../../backends/cuda/test/support.js';
import { unavailable } from '../../../backends/webgpu/test/support.js';
import { launch } from './programs/launch.js';

const runs = Number(process.env.CONFORMANCE_RUNS);

// Software drivers are slow, so these take a share of the runs.
test.runIf(runs > 1).for([
  ['cuda', 0.2],
  ['webgpu', 0.05],
])('%s passes hostile shapes and values', async ([backend, share], { skip }) => {
  if (backend === 'webgpu' && unavailable) lacking(skip, unavailable);
  const env = backend === 'cuda' ? await emulatedDriver(skip, 'sanitized') : {};
  const flags = { backend, match: '^hostile', runs: runs * share, seed: process.env.CONFORMANCE_SEED || 1 };
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const { status, stderr } = await launch(env, '../../../conformance/src/run.ts', ...args);
  expect(status, stderr).toBe(0);
});
