/** The backend in a Node of its own. */
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import {
  examplesIn,
  needsBrowser,
  promisedBy,
  WEBGPU_README,
} from '../../../tools/examples/test/markdown.js';
import { test } from './support.js';

const PRELUDE = `
  import { conv2d } from '@visionops/conv2d';
  import { createDevice, reference } from '@visionops/core';
  import { webgpu } from '@visionops/webgpu';
  const square = (device) => {
    const x = device.tensor([3], [1, 1, 1, 1]);
    return conv2d(x, x);
  };
  const failure = () => createDevice(webgpu()).catch(({ code, message }) => code + ' ' + message);
`;

async function run(script: string, env = {}) {
  const args = ['--expose-gc', '--input-type=module', '--eval', script];
  const cwd = fileURLToPath(new URL('..', import.meta.url));
  const options = { cwd, env: { ...process.env, FORCE_COLOR: '0', ...env }, timeout: 100_000 };
  return (await promisify(execFile)(process.execPath, args, options)).stdout;
}

test.for([
  ['after a pending read', 'square(device).read().then(([y]) => console.log(y))'],
  ['with work that nothing waits for', 'square(device); console.log(9)'],
  ['after close', 'console.log((await square(device).read())[0]); await device.close()'],
  [
    'after collections',
    'await createDevice(webgpu()); gc(); await device.idle(); gc(); console.log((await square(device).read())[0])',
  ],
])('a script ends by itself %s', async ([, ending], { gpu: _ }) => {
  expect(await run(`${PRELUDE} const device = await createDevice(webgpu()); ${ending}`)).toBe('9\n');
});

test('Node sleeps through a long wait, and keeps its own setImmediate', async ({ gpu: _ }) => {
  const script = `${PRELUDE}
    const device = await createDevice(webgpu());
    const polls = [];
    for (const name of ['setImmediate', 'setTimeout']) {
      const schedule = globalThis[name];
      globalThis[name] = (...args) => polls.push(name) && schedule(...args);
    }
    const own = setImmediate;
    await conv2d(device.zeros([1, 128, 64, 64]), device.zeros([128, 128, 3, 3])).read();
    console.log([...new Set(polls.slice(polls.indexOf('setTimeout')))], setImmediate === own);`;
  expect(await run(script)).toBe("[ 'setTimeout' ] true\n");
});

test('a wait spins for as long as the shortest timer takes, which on Windows is longer', async () => {
  const script = `
    import { paced } from './dist/runtime/polling.js';
    for (const name of ['setImmediate', 'setTimeout']) globalThis[name] = () => console.log(name);
    for (const platform of ['linux', 'win32']) {
      Object.defineProperty(process, 'platform', { value: platform });
      performance.now = () => 0;
      paced(() => {
        performance.now = () => 10;
        setImmediate(() => {});
      });
    }`;
  expect(await run(script)).toBe('setTimeout\nsetImmediate\n');
});

const inWorker = (body: string) => `
  import { Worker } from 'node:worker_threads';
  const worker = new Worker(${JSON.stringify(PRELUDE + body)}, { eval: true });
  worker.on('message', (message) => worker.terminate().then(() => console.log(message)));`;

test('a worker thread is refused Dawn, so terminating it in mid-work is safe', async ({ gpu: _ }) => {
  const body = `
    import { parentPort } from 'node:worker_threads';
    const device = await createDevice([webgpu(), reference()]);
    parentPort.postMessage(device.backend + ' ' + (await failure()));
    for (;;) await square(device).read();`;
  expect(await run(inWorker(body))).toMatch(/^reference BACKEND_UNAVAILABLE .*worker thread.*child process/);
});

test('a worker thread may bring a device of its own', async ({ gpu: _ }) => {
  const body = `
    import { create } from 'webgpu';
    globalThis.dawn = create([]);
    const gpu = await (await dawn.requestAdapter()).requestDevice();
    const device = await createDevice(webgpu({ device: gpu }));
    console.log((await square(device).read())[0]);
    await device.close();
    gpu.destroy();`;
  expect(await run(inWorker(body))).toBe('9\n');
});

// Elsewhere no variable hides the GPU.
test.runIf(process.platform === 'linux')(
  'with no adapter it gives the remedy, or the next plugin starts',
  async () => {
    const script = `${PRELUDE} console.log(await failure(), (await createDevice([webgpu(), reference()])).backend)`;
    expect(await run(script, { VK_ICD_FILENAMES: 'none.json', VK_DRIVER_FILES: 'none.json' })).toMatch(
      /^BACKEND_UNAVAILABLE .*webgpu: WebGPU found no adapter\. Install the GPU's driver.* reference\n$/,
    );
  },
);

test('without the webgpu package it says what to install', async () => {
  const hook = `export const resolve = (name, context, next) => next(name === 'webgpu' ? 'not-installed' : name, context)`;
  const script = `${PRELUDE}
    (await import('node:module')).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    console.log(await failure());`;
  expect(await run(script)).toMatch(/^BACKEND_UNAVAILABLE .*did not load .*Run: npm install webgpu\n$/);
});

test('every example in the README that Node can run prints what it says', async ({ gpu: _ }) => {
  const examples = examplesIn(WEBGPU_README).filter((example) => !needsBrowser(example));
  expect(examples).not.toEqual([]);
  for (const example of examples) expect(await run(example)).toBe(promisedBy(example));
});
