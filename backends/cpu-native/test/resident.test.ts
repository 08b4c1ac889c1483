/** What the system sees of a device's memory. Each script runs in a Node of its own. */
import { describe, expect, test } from 'vitest';
import { inChild } from './child.js';

const PRELUDE = `
  import { readFileSync } from 'node:fs';
  import { setTimeout as sleep } from 'node:timers/promises';
  import { conv2d } from '@visionops/conv2d';
  import { createDevice } from '@visionops/core';
  import { cpuNative } from '@visionops/cpu-native';
  const MiB = 2 ** 20;
  const device = await createDevice(cpuNative({ threads: 2 }));
  const one = device.tensor([1], [1, 1, 1, 1]);
  const tinyCall = async () => { const y = conv2d(one, one); await y.read(); y.dispose(); };
  const fill = async (count, shape) => {
    const tensors = Array.from({ length: count }, () => device.zeros(shape));
    await device.idle();
    return tensors;
  };
  const dispose = (tensors) => { for (const tensor of tensors) tensor.dispose(); };
  // Once it has freed a large block, as in any real program, glibc keeps far more of what is freed.
  new Uint8Array(30 * MiB).fill(1);
  await tinyCall();
  gc(), await sleep(50), gc();
  const before = process.memoryUsage.rss();
  const residentMiB = () => (process.memoryUsage.rss() - before) / MiB;
`;

async function measure(body: string) {
  return JSON.parse(
    await inChild(`${PRELUDE} console.log(JSON.stringify(await (async () => { ${body} })()));`),
  );
}

/** What Node itself may grow by, for thousands of handles. */
const SLACK_MIB = 32;

describe.runIf(process.platform === 'linux').concurrent('resident size', () => {
  test.for([
    [400, [1, 64, 64, 64]],
    [100, [2 ** 19 + 1]],
    [40, [5 * 2 ** 18]],
    [1500, [2 ** 15 + 1]],
    [8000, [1, 128, 7, 7]],
  ])('of %i tensors of %j is within 1.2x of their bytes, and is counted', async ([count, shape]) => {
    const { resident, liveBytes, peakBytes } = await measure(`
      const held = await fill(${count}, ${JSON.stringify(shape)});
      return { resident: residentMiB(), ...device.memory(), held: held.length };`);
    expect(resident / (liveBytes / 2 ** 20)).toBeGreaterThan(0.9);
    expect(resident / (liveBytes / 2 ** 20)).toBeLessThan(1.2);
    expect(peakBytes / liveBytes).toBeLessThan(1.2);
    expect(resident - peakBytes / 2 ** 20).toBeLessThan(SLACK_MIB);
  });

  test('falls at close()', async () => {
    const resident = await measure(`
      const held = await fill(8000, [1, 512, 7, 7]);
      dispose(held.slice(4000));
      await device.close();
      return residentMiB();`);
    expect(resident).toBeLessThan(SLACK_MIB);
  });

  test('falls when small tensors are disposed among others that live on', async () => {
    const { resident, liveBytes } = await measure(`
      const held = [...(await fill(2000, [1, 512, 7, 7])), ...(await fill(16000, [1500]))];
      dispose(held.filter((_, i) => i % 50 > 0));
      await device.idle();
      while (device.memory().cachedBytes > 0) await sleep(100);
      return { resident: residentMiB(), ...device.memory(), held: held.length };`);
    expect(resident - liveBytes / 2 ** 20).toBeLessThan(SLACK_MIB);
  });

  test('falls under light traffic, which keeps the little that it uses', async () => {
    const { resident, cachedBytes } = await measure(`
      dispose(await fill(50, [1, 64, 128, 128]));
      do await tinyCall(), await sleep(200);
      while (device.memory().cachedBytes > MiB);
      return { resident: residentMiB(), ...device.memory() };`);
    expect(resident).toBeLessThan(SLACK_MIB);
    expect(cachedBytes).toBeGreaterThan(0);
  });

  test('a loop of many tensors faults no fresh pages, for longer than an unused block lasts', async () => {
    const faults = await measure(`
      const step = async () => dispose(await fill(400, [1, 64, 28, 28]));
      await step();
      const deviceThreadFaults = () => {
        const minorFaults = (path) => Number(readFileSync(path, 'utf8').split(') ')[1].split(' ')[7]);
        return minorFaults('/proc/self/stat') - minorFaults('/proc/thread-self/stat');
      };
      const warm = deviceThreadFaults();
      for (let i = 0; i < 12; i++) await sleep(500), await step();
      return deviceThreadFaults() - warm;`);
    // A single step has 20,000 pages. Node's own threads take some.
    expect(faults).toBeLessThan(5000);
  });
});
