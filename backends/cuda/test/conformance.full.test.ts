import { test } from 'vitest';
import { expectConformance, standIn } from './support.js';

const timeout = 400_000;

// With many multiprocessors, the host takes smaller tiles and splits more sums.
test('a large card conforms, under ASan and UBSan', { timeout }, async ({ skip }) => {
  const env = {
    ...(await standIn(skip, 'sanitized')),
    STAND_IN_PROCESSORS: '132',
    STAND_IN_CAPABILITY: '75',
  };
  await expectConformance(env, '--runs', '0.01', '--seed', '2', '--match', '^(golden|edge|against)');
});
