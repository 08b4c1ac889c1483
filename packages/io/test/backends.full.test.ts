import { fileURLToPath } from 'node:url';
import { createDevice } from '@visionops/core';
import { describe, expect, test } from 'vitest';
import { emulatedDriver, lacking, run } from '../../../backends/cuda/test/support.js';
import { wasm } from '../../../backends/wasm/dist/index.js';
import { test as onWebGpu } from '../../../backends/webgpu/test/support.js';
import { limited } from './limited.js';
import { PIXEL_CHECKS } from './pixel-checks.js';

const TITLES = Object.keys(PIXEL_CHECKS);

test('wasm passes the checks', async ({ skip, onTestFinished }) => {
  const device = await createDevice(wasm()).catch(({ message }) => lacking(skip, message));
  onTestFinished(() => device.close());
  for (const title of TITLES) await PIXEL_CHECKS[title](device);
});

test.for(TITLES)('with neither float64 nor window@2, %s', async (title) => {
  const { device } = await limited((id, dtypes) => id !== 'window@2' && !dtypes.includes('float64'));
  await PIXEL_CHECKS[title](device);
});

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
