import { expect, test } from 'vitest';
import { applies } from '../../../tools/conformance/src/checks/index.js';
import { cacheReferenceOnDisk } from '../../../tools/conformance/src/disk-cache.js';
import { SUITES } from '../../../tools/conformance/src/suites.js';
import { MiB, open, outputOf, skipWithoutBinaries } from './support.js';

skipWithoutBinaries();

test('every kernel works at addresses past 2 GiB, and the memory ends at 4', {
  timeout: 600_000,
}, async () => {
  cacheReferenceOnDisk();
  const device = await open(2);
  const ballast = [device.zeros([256 * MiB]), device.zeros([256 * MiB])];
  const sampling = { runs: 0.1, seed: 1, noFloat64: true };
  const sections = Object.entries({ ...SUITES.operators.sections, ...SUITES.layers.sections });
  const checks = sections.flatMap(([section, list]) => (/^(queue|large)/.test(section) ? [] : list));
  for (const check of checks) if (applies(check, sampling)) await check.run(device, sampling);
  expect(device.memory().peakBytes).toBeGreaterThan(2048 * MiB);

  await expect(device.zeros([512 * MiB - 2 ** 16]).read()).rejects.toMatchObject({ code: 'OUT_OF_MEMORY' });
  for (const tensor of ballast) tensor.dispose();
  expect(await device.tensor([7], [1]).read()).toEqual(Float32Array.of(7));
});

test.for(['closed', 'forgotten'])('a device that is %s gives its memory back', async (fate) => {
  const script = `
    const resident = () => process.memoryUsage.rss() / 2 ** 20;
    const before = resident();
    async function use() {
      const device = await createDevice(wasm({ threads: 2 }));
      device.zeros([2 ** 27]);
      await device.idle();
      const held = resident() - before;
      if (${fate === 'closed'}) await device.close();
      return held;
    }
    const held = await use();
    for (let i = 0; ${fate === 'forgotten'} && i < 200 && resident() - before > 64; i++) {
      gc();
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    console.log(JSON.stringify({ held, left: resident() - before }));`;
  const { held, left } = await outputOf(script, ['--expose-gc']);
  expect(held).toBeGreaterThan(500);
  expect(left).toBeLessThan(64);
});
