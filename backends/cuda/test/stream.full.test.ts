/** Waiting, freeing and exiting, by what the emulated driver sees. */
import { expect, test } from 'vitest';
import { emulatedDriver, evaluate, evaluateTraced, execute } from './support.js';

test('every wait sleeps: for the ring, a read, idle() and close()', async ({ skip }) => {
  const body = `
    const device = await createDevice(cuda());
    const large = device.tensor(new Float32Array(3 << 20), [3 << 20]);
    await large.read();
    conv2d(noise(device, 1, 1, 2, 2), noise(device, 1, 1, 1, 1));
    await device.close();
    return events().flatMap(({ wait }) => wait ?? []);`;
  const waits = await evaluateTraced(await emulatedDriver(skip), body);
  expect(waits.length).toBeGreaterThan(6);
  expect(new Set(waits)).toEqual(new Set(['blocking']));
});

/** Each tensor is of a new size, so the cache soon gives up the earlier ones, which queued work still writes. */
const CHURN = `
  const device = await createDevice(cuda());
  const { counts } = await traced(device, () => {
    for (let mebibytes = 24; mebibytes <= 48; mebibytes += 4) device.zeros([mebibytes << 18]).dispose();
  });`;

test('a release waits for nothing, and its memory then goes back to the system', async ({ skip }) => {
  const body = `${CHURN}
    const calls = () => events().map(({ call }) => call);
    const isTrimmed = () => calls().lastIndexOf('cuMemPoolTrimTo') > calls().lastIndexOf('cuMemFreeAsync');
    for (let i = 0; i < 40 && !isTrimmed(); i++) await new Promise((resolve) => setTimeout(resolve, 100));
    return { ...counts, isTrimmed: isTrimmed() };`;
  const counts = await evaluateTraced(await emulatedDriver(skip), body);
  // The one wait is idle()'s.
  expect(counts).toMatchObject({
    cuMemAllocFromPoolAsync: 7,
    cuMemFreeAsync: 5,
    blocking: 1,
    isTrimmed: true,
  });
  expect(counts).not.toHaveProperty('cuMemFree_v2');
});

test('a card without memory pools waits before it frees', async ({ skip }) => {
  const env = { ...(await emulatedDriver(skip)), EMULATED_POOLS: '0' };
  const counts = await evaluateTraced(env, `${CHURN} return counts;`);
  expect(counts).toMatchObject({ cuMemAlloc_v2: 7, cuMemFree_v2: 5, blocking: 5 });
  const body = 'return outcome(noise(await createDevice(cuda()), 2).read());';
  expect(await evaluate({ ...env, EMULATED_FAIL: 'cuMemAlloc' }, body)).toMatch(/^DEVICE_LOST .*cuMemAlloc/);
});

const pause = 'await new Promise((resolve) => setTimeout(resolve, 30));';

// The driver takes a while to come apart, and ends the process if it or its pinned memory is used meanwhile.
test.for([
  [
    'is fed',
    `const [x, weight] = [noise(device, 1, 16, 16, 16), noise(device, 16, 16, 3, 3)];
     for (let i = 0; i < 8000; i++) conv2d(x, weight).dispose();`,
  ],
  [
    'is read from',
    `const large = device.zeros([16 << 20]);
     await device.idle();
     for (let i = 0; i < 4; i++) large.read();`,
  ],
  [
    'is waited for, and the wait ends soon',
    `for (let i = 0; i < 40; i++) conv2d(device.zeros([1, 32, 32, 32]), device.zeros([32, 32, 3, 3])).read();`,
  ],
  [
    'is waited for, and the wait would take minutes',
    'conv2d(device.zeros([1, 512, 128, 128]), device.zeros([512, 512, 7, 7])).read();',
  ],
])('process.exit() gives its status while the card %s', async ([, work], { skip }) => {
  const env = { ...(await emulatedDriver(skip)), EMULATED_TEARDOWN_MS: '300' };
  const body = `const device = await createDevice(cuda()); ${work} ${pause} process.exit(7);`;
  expect(await execute(env, body)).toEqual({ status: 7, stdout: '', stderr: '' });
});
