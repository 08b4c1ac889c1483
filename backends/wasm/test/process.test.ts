import { expect, test, vi } from 'vitest';
import { HERE, MiB, outputOf, skipWithoutBinaries } from './support.js';

skipWithoutBinaries();

function hindered(hindrance: string, script: string) {
  vi.stubEnv('NODE_OPTIONS', `--require "${HERE}hindered.cjs"`);
  vi.stubEnv('HINDRANCE', hindrance);
  return outputOf(script).finally(() => vi.unstubAllEnvs());
}

const OPEN = `
  const device = await createDevice(wasm({ threads: 2 }));
  const x = device.tensor([1, 2, 3, 4], [1, 1, 2, 2]);
  const outcome = (promise) => promise.then((values) => values && [...values], ({ code }) => code);`;

test('a script ends by itself, with work queued and its device open', async () => {
  expect(
    await outputOf(`${OPEN} console.log(JSON.stringify([...(await conv2d(x, x).read())])); conv2d(x, x);`),
  ).toEqual([30]);
});

test('where little memory is granted, a call that does not fit fails with what depends on it, and no more', async () => {
  const script = `${OPEN}
    const dependent = conv2d(conv2d(x, x, { padding: 4000 }), x, { stride: 9000 });
    const outcomes = [dependent.read(), device.idle(), conv2d(x, x).read(), device.idle()].map(outcome);
    console.log(JSON.stringify([device.info.memoryLimit, ...(await Promise.all(outcomes))]));`;
  expect(await hindered('phone', script)).toEqual([128 * MiB, 'OUT_OF_MEMORY', 'OUT_OF_MEMORY', [30], null]);
});

test('when a packed weight does not fit, the call fails, and succeeds once there is room', async () => {
  const script = `${OPEN}
    const [image, weight] = [device.zeros([1, 3000, 1, 2]), device.zeros([3000, 3000, 1, 1])];
    const ballast = device.zeros([16 << 20]);
    const first = await outcome(conv2d(image, weight).read());
    ballast.dispose();
    console.log(JSON.stringify([first, ...new Set(await outcome(conv2d(image, weight).read()))]));`;
  expect(await hindered('phone', script)).toEqual(['OUT_OF_MEMORY', 0]);
});

test.for(['trap', 'trap,no workers'])('%s: the device is lost, and nothing hangs', async (hindrance) => {
  const script = `${OPEN}
    const first = await outcome(conv2d(device.zeros([1, 1, 300, 300]), x).read());
    console.log(JSON.stringify([first, await outcome(x.read()), await outcome(device.close())]));`;
  expect(await hindered(hindrance, script)).toEqual(['DEVICE_LOST', 'DEVICE_LOST', null]);
});

test.for([0, 1])('when worker %i dies in the middle of a call, the device is lost', async (index) => {
  const script = `
    const workers = [];
    process.on('worker', (worker) => workers.push(worker));
    ${OPEN}
    const [image, weight] = [device.zeros([1, 256, 128, 128]), device.zeros([256, 256, 7, 7])];
    await device.idle();
    const reading = outcome(conv2d(image, weight).read());
    setTimeout(() => workers[${index}].terminate(), 30);
    console.log(JSON.stringify(await reading));`;
  expect(await outputOf(script)).toBe('DEVICE_LOST');
});

test('where no worker starts, the calling thread computes, and info says why', async () => {
  const script = `${OPEN} console.log(JSON.stringify([device.info, await outcome(conv2d(x, x).read())]));`;
  expect(await hindered('no workers', script)).toMatchObject([
    { runsOn: 'calling thread', threads: 1, reason: 'no worker started: not allowed' },
    [30],
  ]);
});
