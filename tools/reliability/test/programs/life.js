/** `life.js TARGET SCENARIO` plays one way for devices, threads and a process to live and end. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { conv2d, conv2dBackward } from '@visionops/conv2d';
import { open } from './open.js';

const [target, scenario] = isMainThread ? process.argv.slice(2) : workerData;
const ROUNDS = Number(process.env.CONFORMANCE_RUNS || 1);

const filled = (device, shape, value) =>
  device.tensor(new Float32Array(shape.reduce((a, b) => a * b)).fill(value), shape);

/** Writes, reads, copies and disposals that overlap the calls, with every answer checked. */
async function compute(device, steps) {
  const weight = filled(device, [16, 16, 1, 1], 0);
  const answers = [];
  for (let step = 1; step <= steps; step++) {
    const side = 8 + 8 * (step % 4);
    weight.write(new Float32Array(256).fill(step));
    const [y, dw] = device.scope(() => {
      const x = filled(device, [1, 16, side, side], 2);
      return [conv2d(x, weight), conv2dBackward({ dy: x, x, weight }, { weight: 'new' }).weight];
    });
    const expect = (value) => (values) => assert.deepEqual(new Set(values), new Set([value]));
    answers.push(y.read().then(expect(32 * step)), dw.read().then(expect(4 * side * side)));
    y.write(new Float32Array(16 * side * side));
    y.dispose();
    dw.dispose();
    device.memory();
    if (step % 3 === 0) await answers.at(-3);
  }
  await Promise.all(answers);
}

/** Leaves the device in the middle of a kernel, with more calls and reads behind it. */
async function keepBusy(device) {
  const [x, weight] = [filled(device, [1, 32, 32, 32], 1), filled(device, [32, 32, 1, 1], 1)];
  const [first] = Array.from({ length: 20 }, () => conv2d(x, weight).read());
  await first;
}

/** A read that fails once it has been queued. */
function failingRead(device) {
  const into = new Float32Array(4);
  const reading = device.zeros([4]).read(into);
  structuredClone(into.buffer, { transfer: [into.buffer] });
  return reading;
}

function spin(step) {
  parentPort.postMessage('busy');
  for (let turn = 1; ; turn++) step(turn);
}

/** What a worker does. Those that say 'busy' are then terminated. */
const JOBS = {
  async compute(device) {
    await compute(device, 6 * ROUNDS);
    await device.close();
  },
  async kernel(device) {
    await keepBusy(device);
    parentPort.postMessage('busy');
    await sleep(1e6);
  },
  planning(device) {
    const x = filled(device, [1, 1, 1, 1], 1);
    spin((stride) => conv2d(x, x, { stride }).dispose());
  },
  asking: (device) => spin(() => device.memory()),
  async reading(device) {
    const x = device.zeros([4]);
    parentPort.postMessage('busy');
    for (;;) await Promise.allSettled([x.read(), failingRead(device), device.idle()]);
  },
  async opening() {
    parentPort.postMessage('busy');
    for (;;) await (await open(target)).close();
  },
  async exit(device) {
    await keepBusy(device);
    process.exit(3);
  },
  async throw(device) {
    await keepBusy(device);
    throw new Error('as planned');
  },
};

const start = (job) => new Worker(new URL(import.meta.url), { workerData: [target, job] });
const threadCount = () => (existsSync('/proc/self/task') ? readdirSync('/proc/self/task').length : 0);

/** After `body`, this thread's device still works, and no thread is left over. */
async function surviving(body) {
  const device = await open(target);
  await compute(device, 1);
  const before = threadCount();
  await body(device);
  await compute(device, 1);
  for (let i = 0; i < 1000 && threadCount() > before; i++) await sleep(10);
  assert.ok(threadCount() <= before, `${threadCount() - before} threads are left over`);
  await device.close();
}

const SCENARIOS = {
  crowd: () =>
    surviving(async (device) => {
      const [second, closed] = [await open(target), await open(target)];
      const jobs = target === 'webgpu' ? [] : ['compute', 'compute'];
      const exits = jobs.map((job) => once(start(job), 'exit'));
      await Promise.all([
        compute(device, 12 * ROUNDS),
        compute(second, 12 * ROUNDS).then(() => second.close()),
        keepBusy(closed).then(() => closed.close()),
      ]);
      assert.deepEqual(
        await Promise.all(exits),
        jobs.map(() => [0]),
      );
    }),
  terminate: () =>
    surviving(async () => {
      for (let round = 0; round < ROUNDS; round++) {
        for (const job of ['kernel', 'planning', 'asking', 'reading', 'opening']) {
          const worker = start(job);
          await once(worker, 'message');
          await sleep(round % 5);
          await worker.terminate();
        }
      }
      assert.deepEqual(await once(start('exit'), 'exit'), [3]);
      await assert.rejects(once(start('throw'), 'exit'), /as planned/);
    }),
  async exit() {
    if (target !== 'webgpu') await once(start('kernel'), 'message');
    await keepBusy(await open(target));
    process.exit(7);
  },
  async unawaited() {
    const device = await open(target);
    failingRead(device);
    await keepBusy(device);
  },
};

if (isMainThread) await SCENARIOS[scenario]();
else await JOBS[scenario](await open(target));
