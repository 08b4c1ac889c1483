import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { emulatedDriver, run } from '../../../backends/cuda/test/support.js';
import { test as onWebGpu } from '../../../backends/webgpu/test/support.js';
import { PIXEL_CHECKS } from './pixel-checks.js';

const TITLES = Object.keys(PIXEL_CHECKS);

describe('webgpu', () => {
  for (const title of TITLES) onWebGpu(title, ({ device }) => PIXEL_CHECKS[title](device));
});

test('cuda passes the checks on the emulated driver', { timeout: 600_000 }, async ({ skip }) => {
  const checks = fileURLToPath(new URL('pixel-checks.ts', import.meta.url));
  const script = `
    import { createDevice } from '@visionops/core';
    import { cuda } from '@visionops/cuda';
    import { PIXEL_CHECKS } from ${JSON.stringify(checks)};
    const device = await createDevice(cuda());
    for (const [title, check] of Object.entries(PIXEL_CHECKS)) await check(device).then(() => console.log(title));`;
  const command = ['--import', 'tsx', '--input-type=module', '--eval', script];
  const outcome = await run(process.execPath, command, await emulatedDriver(skip));
  expect(outcome).toEqual({ status: 0, stdout: `${TITLES.join('\n')}\n`, stderr: '' });
});
