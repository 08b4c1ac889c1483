/** How the backend's threads live beside the process's. Each script runs in a Node of its own. */
import { expect, test } from 'vitest';
import { inChild } from './child.js';

const PRELUDE = `
  import { readdirSync, readFileSync } from 'node:fs';
  import { setTimeout as sleep } from 'node:timers/promises';
  import { conv2d } from '@visionops/conv2d';
  import { createDevice } from '@visionops/core';
  import { cpuNative } from '@visionops/cpu-native';
  const ones = (device, shape) => device.tensor(new Float32Array(shape.reduce((a, b) => a * b)).fill(1), shape);
  const work = (device, calls) => {
    const [x, weight] = [ones(device, [1, 256, 64, 64]), ones(device, [256, 256, 1, 1])];
    for (let i = 1; i < calls; i++) conv2d(x, weight).dispose();
    return conv2d(x, weight);
  };
  const threads = () => readdirSync('/proc/self/task');
`;

const run = (script: string) => inChild(PRELUDE + script);

test('a script ends by itself, after its pending reads', async () => {
  const script = 'work(await createDevice(cpuNative()), 20).read().then((values) => console.log(values[0]))';
  expect(await run(script)).toBe('256');
});

test.each(['', 'process.exit(0)'])(
  'work that nothing waits for is dropped at the end: "%s"',
  async (ending) => {
    // The whole queue would take longer than the script is given.
    expect(await run(`work(await createDevice(cpuNative()), 200000); console.log('queued'); ${ending}`)).toBe(
      'queued',
    );
  },
);

test('the event loop turns while the device computes', async () => {
  const script = `
    let done = false;
    work(await createDevice(cpuNative()), 20000).read().then(() => { done = true; });
    for (let turn = 0; turn < 10; turn++) await sleep(1);
    console.log(done);
    process.exit(0);`;
  expect(await run(script)).toBe('false');
});

test('ending a worker thread in mid-work leaves the process and its device running', async () => {
  const inWorker = `${PRELUDE}
    import { parentPort } from 'node:worker_threads';
    const device = await createDevice(cpuNative());
    for (let i = 0; i < 50; i++) work(device, 20).read();
    parentPort.postMessage('busy');`;
  const script = `
    import { once } from 'node:events';
    import { Worker } from 'node:worker_threads';
    const device = await createDevice(cpuNative());
    for (let i = 0; i < 3; i++) {
      const worker = new Worker(${JSON.stringify(inWorker)}, { eval: true });
      await once(worker, 'message');
      await worker.terminate();
    }
    console.log((await work(device, 1).read())[0]);`;
  expect(await run(script)).toBe('256');
});

test.runIf(process.platform === 'linux')('idle threads sleep', async () => {
  const script = `
    const before = new Set(threads());
    const device = await createDevice(cpuNative({ threads: 3 }));
    await work(device, 2).read();
    const own = threads().filter((id) => !before.has(id));
    const states = () => own.map((id) => readFileSync('/proc/self/task/' + id + '/stat', 'utf8').split(') ')[1][0]).join('');
    // On a busy machine, a thread may wait long for the turn in which it goes to sleep.
    let seen;
    for (let i = 0; i < 60 && seen !== 'SSS'; i++) await sleep(500), seen = states();
    console.log(seen);
    await device.close();`;
  expect(await run(script)).toBe('SSS');
});

test.runIf(process.platform === 'linux')('a closed or forgotten device leaves no thread', async () => {
  const script = `
    const before = threads().length;
    const use = async (close) => {
      const device = await createDevice(cpuNative({ threads: 4 }));
      await work(device, 1).read();
      if (close) await device.close();
    };
    await use(true);
    await use(false);
    for (let i = 0; i < 200 && threads().length > before; i++) gc(), await sleep(10);
    console.log(threads().length - before);`;
  expect(await run(script)).toBe('0');
});
