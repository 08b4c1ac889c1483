/** Opening a card, and everything that the driver can refuse. The emulated driver also complains of any leak. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createDevice, reference } from '@visionops/core';
import { describe, expect, test } from 'vitest';
import { cuda } from '../dist/index.js';
import { findToolkit } from '../scripts/toolkit.js';
import { built, DRIVER_FUNCTIONS, emulatedDriver, evaluate } from './support.js';

test.each([{ ordinal: -1 }, { ordinal: 0.5 }, { tf32: 1 }, { tf23: true }])(
  '%o is refused at once',
  (options) => {
    expect(() => cuda(options as never)).toThrow(expect.objectContaining({ code: 'INVALID_OPTION' }));
  },
);

test('with no driver, the error says so and the next plugin starts', async ({ skip }) => {
  built(skip, 'dist/visionops.node');
  const device = await createDevice([cuda(), reference()]);
  await device.close();
  if (device.backend === 'cuda') skip('this machine has a card');
  await expect(createDevice(cuda())).rejects.toMatchObject({
    code: 'BACKEND_UNAVAILABLE',
    message: expect.stringContaining('the NVIDIA driver'),
  });
});

test.for([
  [{ EMULATED_CARDS: '0' }, 0, 'finds no card'],
  [{ EMULATED_CARDS: '2' }, 2, 'no card of ordinal 2: the driver finds 2'],
  [{ EMULATED_FAIL: 'cuModuleLoadData', EMULATED_FAIL_WITH: '222' }, 0, 'compiled by its driver'],
  [{ EMULATED_CAPABILITY: '70' }, 0, 'compute capability 7.0, and 7.5'],
] as const)('%o is unavailable', async ([machine, ordinal, cause], { skip }) => {
  const result = await evaluate(
    { ...(await emulatedDriver(skip)), ...machine },
    `return outcome(createDevice(cuda({ ordinal: ${ordinal} })));`,
  );
  expect(result).toMatch(/^BACKEND_UNAVAILABLE /);
  expect(result).toContain(cause);
});

test("the oldest driver of the toolkit's major version serves, and an older one is told which that is", async ({
  skip,
}) => {
  const env = await emulatedDriver(skip);
  const major = Number.parseInt((await findToolkit())?.version ?? '', 10);
  const open = (version: number) =>
    evaluate({ ...env, EMULATED_VERSION: String(version) }, 'return outcome(createDevice(cuda()));');
  expect(await open(1000 * major)).toBe('fine');
  expect(await open(1000 * major - 920)).toContain(`CUDA ${major}.0 (driver ${{ 12: 525, 13: 580 }[major]})`);
});

test('a driver that is too old to have all the functions is still named by its version', async ({
  skip,
  onTestFinished,
}) => {
  built(skip, 'dist/visionops.node');
  const folder = mkdtempSync(join(tmpdir(), 'visionops-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const input = `extern "C" {
    int cuGetErrorName() { return 1; }
    int cuGetErrorString() { return 1; }
    int cuDriverGetVersion(int* version) { *version = 11040; return 0; }
  }`;
  const flags = ['-shared', '-fPIC', '-x', 'c++', '-', '-o', join(folder, 'libcuda.so.1')];
  execFileSync(process.env.CXX || 'c++', flags, { input });
  expect(await evaluate({ LD_LIBRARY_PATH: folder }, 'return outcome(createDevice(cuda()));')).toMatch(
    /^BACKEND_UNAVAILABLE .*supports CUDA 11\.4, and .* is needed/s,
  );
});

test('ordinal chooses the card, and devices come and go on it', async ({ skip }) => {
  const body = `
    const [first, second, other] = await Promise.all([1, 1, 0].map((ordinal) => createDevice(cuda({ ordinal }))));
    await Promise.all([first.close(), other.close()]);
    const y = conv2d(second.tensor([3], [1, 1, 1, 1]), second.tensor([5], [1, 1, 1, 1]));
    return [second.info, ...(await y.read())];`;
  expect(
    await evaluate({ ...(await emulatedDriver(skip)), EMULATED_CARDS: '2', EMULATED_CAPABILITY: '86' }, body),
  ).toEqual([
    { adapter: 'emulated card 1 (a CPU, and no GPU)', capability: 8.6, multiprocessors: 2, tf32: 0 },
    15,
  ]);
});

describe('every result of the driver is checked', () => {
  // Those that only describe or give back have nobody to report to. Graphs and cuMemAlloc have tests elsewhere.
  const functions = DRIVER_FUNCTIONS.filter(
    (name) => !/Error|Version|Release|Push|Pop|Unload|Destroy|Free|Query|Trim|Graph|MemAlloc$/.test(name),
  );
  const body = `
    return outcome((async () => {
      const device = await createDevice(cuda());
      try {
        const [x, sum] = [noise(device, 1, 3, 4, 4), device.zeros([1, 3, 4, 4])];
        // A pending read keeps the old values, so adding to them copies.
        const [y, shared] = [conv2d(x, noise(device, 3, 3, 1, 1)), await sum.to(device)];
        conv2dBackward({ dy: y, x, weight: noise(device, 3, 3, 1, 1) }, { x: { add: shared } });
        // Its kernel has to ask for more shared memory than a block gets by default.
        const wide = conv2d(device.zeros([1, 64, 16, 16], 'float16'), device.zeros([128, 64, 1, 1], 'float16'));
        await Promise.all([shared.read(), wide.read(), device.idle()]);
      } finally {
        await device.close();
      }
    })());`;

  test('with none failing', async ({ skip }) =>
    expect(await evaluate(await emulatedDriver(skip), body)).toBe('fine'));

  test.for(functions)('%s', async (name, { skip }) => {
    const env = {
      ...(await emulatedDriver(skip)),
      VISIONOPS_CUDA_GUARD: '',
      EMULATED_PROCESSORS: '1',
      EMULATED_FAIL: name,
    };
    expect(await evaluate(env, body)).toMatch(
      new RegExp(
        `^(BACKEND_UNAVAILABLE|DEVICE_LOST) .*${name}(_v2)? failed \\(CUDA_ERROR_ILLEGAL_ADDRESS`,
        's',
      ),
    );
  });
});

test('after a sticky error, everything is DEVICE_LOST, and a new device works', async ({ skip }) => {
  const body = `
    const device = await createDevice(cuda());
    const earlier = noise(device, 1, 1, 2, 2);
    const results = [await outcome(earlier.read())];
    for (const step of [() => conv2d(earlier, earlier).read(), () => earlier.read(), () => noise(device, 2).read(), () => device.idle()])
      results.push(await outcome(step()));
    await device.close();
    results.push(await outcome(noise(await createDevice(cuda()), 2).read()));
    return results.map((result) => result.split(' ')[0]);`;
  const results = await evaluate({ ...(await emulatedDriver(skip)), EMULATED_FAIL: 'cuLaunchKernel' }, body);
  expect(results).toEqual(['fine', ...Array(4).fill('DEVICE_LOST'), 'fine']);
});

test.for([
  ['the card is full', { EMULATED_MEMORY: String(1 << 20) }, 600],
  ['a launch lacks memory', { EMULATED_FAIL: 'cuLaunchKernel', EMULATED_FAIL_WITH: '2' }, 2],
] as const)('when %s, only that call fails', async ([, machine, size], { skip }) => {
  const body = `
    const device = await createDevice(cuda());
    const [x, weight] = [device.tensor([3], [1, 1, 1, 1]), device.tensor([5], [1, 1, 1, 1])];
    const failed = await outcome(conv2d(x, weight, { padding: ${size} }).read());
    const idle = [await outcome(device.idle()), await outcome(device.idle())];
    return [...[failed, ...idle].map((result) => result.split(' ')[0]), ...(await conv2d(x, weight).read())];`;
  expect(await evaluate({ ...(await emulatedDriver(skip)), ...machine }, body)).toEqual([
    'OUT_OF_MEMORY',
    'OUT_OF_MEMORY',
    'fine',
    15,
  ]);
});

test('cached memory is given up before an allocation fails', async ({ skip }) => {
  const body = `
    const device = await createDevice(cuda());
    const results = [];
    for (const size of [150000, 200000, 170000]) {
      const tensor = device.zeros([size]);
      results.push(await outcome(tensor.read()));
      tensor.dispose();
    }
    return results;`;
  expect(await evaluate({ ...(await emulatedDriver(skip)), EMULATED_MEMORY: String(1 << 20) }, body)).toEqual(
    ['fine', 'fine', 'fine'],
  );
});

test("the card's unused blocks age out under light traffic", async ({ skip }) => {
  const body = `
    const device = await createDevice(cuda());
    const cached = [];
    device.zeros([1 << 20]).dispose();
    do {
      device.zeros([1]).dispose();
      await device.idle();
      cached.push(device.memory().cachedBytes);
      await new Promise((resolve) => setTimeout(resolve, 200));
    } while (cached.at(-1) > 4 && cached.length < 100);
    return [cached[0], cached.at(-1)];`;
  expect(await evaluate(await emulatedDriver(skip), body)).toEqual([(4 << 20) + 4, 4]);
});

test('tensors larger than the pinned ring travel whole, among small ones', async ({ skip }) => {
  const body = `
    const device = await createDevice(cuda());
    const arrays = [5, 3000001, 7, 524288, 1, 2, 3, 2097153].map((length) => Int32Array.from({ length }, (_, i) => i + length));
    const read = await Promise.all(arrays.map((array) => device.tensor(array, [array.length])).map((tensor) => tensor.read()));
    return arrays.map((array, i) => Buffer.from(array.buffer).equals(Buffer.from(read[i].buffer)));`;
  expect(await evaluate(await emulatedDriver(skip), body)).toEqual(Array(8).fill(true));
});

test('the event loop turns while a read waits for the card', async ({ skip }) => {
  const body = `
    const device = await createDevice(cuda());
    let [turns, waiting] = [0, true];
    conv2d(device.zeros([1, 64, 64, 64]), device.zeros([64, 64, 3, 3])).read().then(() => { waiting = false; });
    for (; waiting; turns++) await new Promise(setImmediate);
    return turns;`;
  expect(await evaluate(await emulatedDriver(skip), body)).toBeGreaterThan(10);
});
