import { createServer } from 'vite';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support.js';
import { openPlayground, preparePlayground, ROOT, rampFile } from './page.js';

const cacheDir = scratchFolder();
const view = 'operators';

test.for([
  ['Made-up 9000', 'on a GPU', 'webgpu'],
  ['llvmpipe (LLVM 19)', 'on a software adapter, not a GPU', 'wasm'],
])(
  'an adapter that only calls itself %s is %s, and %s is in use',
  async ([description, kind, used], context) => {
    const inWorker = `Object.defineProperty(GPUDevice.prototype, 'adapterInfo', { value: { description: '${description}' } })`;
    const { page, text } = await openPlayground(context, { view: 'benchmark', webgpu: true, inWorker });
    expect(await text('[value=webgpu] ~ span')).toBe(`${kind}: ${description}`);
    expect(await page.inputValue('#backends :checked')).toBe(used);
  },
);

test('without its sample photo or an answer from the adapter, and with wasm late, the page says so and works', async (context) => {
  const inWorker = 'GPU.prototype.requestAdapter = () => new Promise(() => {})';
  const { page, visit, block, hold, text, pick, images } = await preparePlayground(context, {
    view,
    inWorker,
    impatient: true,
  });
  await block('**/chelsea*');
  const releaseWasm = await hold('**/*.wasm');
  const asksForWasm = page.context().waitForEvent('request', (request) => request.url().endsWith('.wasm'));
  await visit();
  await page.waitForSelector('#message :text("The sample photo did not load")');
  await asksForWasm;
  // The worker answers in turn, so by now it would have answered for the reference backend too.
  await page.setInputFiles('#picker', {
    name: 'empty.onnx',
    buffer: Buffer.alloc(0),
    mimeType: 'text/plain',
  });
  await page.waitForSelector('#message :text("empty.onnx")');
  expect(await text('#backends')).toMatch(/wasm\nnot available: no answer in 5 seconds$/);
  releaseWasm();
  await pick({ 'ramp.png': rampFile });
  expect(await page.inputValue('#backends :checked')).toBe('wasm');
  expect(await images('conv2d')).toMatchObject([{ width: 60, height: 48 }]);
  await page.waitForSelector('label:has([value=webgpu]) :text("no answer in 5 seconds")');
  expect(await text('body')).not.toContain('starting…');
});

test('with neither WebGPU nor the wasm binaries, the reference backend draws the cards', async (context) => {
  const inWorker = "globalThis.fetch = async () => new Response('', { status: 404 })";
  const { page, text, images } = await openPlayground(context, { view, inWorker });
  expect(await text('#backends')).toMatch(/wasm\nnot available: .*404/);
  expect(await page.inputValue('#backends :checked')).toBe('reference');
  expect(await images('roi')).toMatchObject([{ width: 16 }, { width: 16 }]);
});

test('the server of `npm run playground` lets wasm have threads', async (context) => {
  const server = await createServer({
    root: ROOT,
    cacheDir,
    logLevel: 'error',
    server: { host: '127.0.0.1', port: 0, watch: null },
  });
  context.onTestFinished(() => server.close());
  await server.listen();
  const { page, settled, images } = await preparePlayground(context);
  await page.goto(`${server.resolvedUrls.local[0]}#/operators`);
  await page.waitForSelector('[value=wasm]:checked', { state: 'attached' });
  await settled();
  expect(await page.evaluate('crossOriginIsolated')).toBe(true);
  expect(await images('conv2d')).toMatchObject([{ width: 451 }]);
});
