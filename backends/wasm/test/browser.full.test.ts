import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { bundle, inChromium } from '../../../tools/conformance/src/chromium.js';
import { DIST, HERE, PRELUDE, skipWithoutBinaries } from './support.js';

skipWithoutBinaries();

const COMPUTE = `
  const outcome = createDevice(wasm({ threads: 2 })).then(async (device) => {
    const x = device.tensor([1, 2, 3, 4], [1, 1, 2, 2]);
    return { ...device.info, y: [...(await conv2d(x, x).read())] };
  }).catch(({ code, message }) => ({ code, message }));`;
const PAGE = `${PRELUDE} ${COMPUTE} export default await outcome;`;

const forBinaries = (reply) => (request) => (request.url.endsWith('.wasm') ? reply : undefined);

test('it loads as plain ES modules, and says why it has one thread', async (context) => {
  const imports = {
    '@visionops/core': '/packages/core/dist/index.js',
    '@visionops/core/operator': '/packages/core/dist/operator/index.js',
    '@visionops/core/convolution': '/packages/core/dist/convolution/index.js',
    '@visionops/conv2d': '/packages/conv2d/dist/index.js',
    '@visionops/wasm': '/backends/wasm/dist/index.js',
  };
  expect(await inChromium(context, PAGE, { imports, folder: join(HERE, '../../..') })).toMatchObject({
    isa: 'relaxed-simd',
    runsOn: 'workers',
    threads: 1,
    reason: expect.stringContaining('cross-origin isolated'),
    y: [30],
  });
});

test('in a service worker it computes on the calling thread', async (context) => {
  const listener = 'onmessage = async ({ source }) => source.postMessage(await outcome);';
  const body = await bundle(PRELUDE + COMPUTE + listener, HERE);
  const page = `
    await navigator.serviceWorker.register('/service.js', { type: 'module' });
    (await navigator.serviceWorker.ready).active.postMessage(0);
    export default await new Promise((resolve) => { navigator.serviceWorker.onmessage = ({ data }) => resolve(data); });`;
  const answer = ({ url }) => (url === '/service.js' ? { body } : undefined);
  expect(await inChromium(context, page, { folder: DIST, answer })).toMatchObject({
    runsOn: 'calling thread',
    reason: expect.stringContaining('no workers'),
    y: [30],
  });
});

test.for([
  [
    'HTML',
    { answer: forBinaries({ body: '<!doctype html>', type: 'text/html' }) },
    /simd\.wasm .*answered with HTML/,
  ],
  ['no file', { folder: undefined }, /simd\.wasm .*status 404/],
  ['a policy against it', { headers: { 'content-security-policy': "script-src 'self'" } }, /unsafe-eval/],
] as const)('a binary that meets %s gets an error that says so', async ([, site, message], context) => {
  expect(await inChromium(context, await bundle(PAGE, HERE), { folder: DIST, ...site })).toEqual({
    code: 'BACKEND_UNAVAILABLE',
    message: expect.stringMatching(message),
  });
});

test('a binary loads under another content type', async (context) => {
  const reply = { body: readFileSync(join(DIST, 'simd.wasm')), type: 'application/octet-stream' };
  const site = { folder: DIST, answer: forBinaries(reply) };
  expect(await inChromium(context, await bundle(PAGE, HERE), site)).toMatchObject({ y: [30] });
});

test('all that a page fetches to run an ONNX model is under 300 KB, gzipped', async () => {
  const page = `
    export { createDevice } from '@visionops/core';
    export { loadOnnx } from '@visionops/onnx';
    export { wasm } from '@visionops/wasm';`;
  const scripts = [await bundle(page, HERE, true), await bundle("import '../dist/worker.js'", HERE, true)];
  for (const binary of ['simd.wasm', 'relaxed-simd.wasm']) {
    const sizes = [...scripts, readFileSync(join(DIST, binary))].map(
      (file) => gzipSync(file, { level: 9 }).length,
    );
    expect(Math.min(...sizes)).toBeGreaterThan(1000);
    expect(
      sizes.reduce((a, b) => a + b),
      String(sizes),
    ).toBeLessThan(300_000);
  }
});
