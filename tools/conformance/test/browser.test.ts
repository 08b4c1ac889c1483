import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, type TestContext, test } from 'vitest';
import { CHECKS } from '../src/checks/index.js';

const PACKAGES = new URL('../../../packages/', import.meta.url);
const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find((path) => existsSync(path));

/** Serves `script` as /main.js, and the built packages under their folders' names. Gives the origin. */
async function serve(script: string, imports: object): Promise<string> {
  const page = `<!doctype html><script type="importmap">${JSON.stringify({ imports })}</script>`;
  const server = createServer(async ({ url = '' }, response) => {
    const built = /^\/([\w-]+\/dist\/[\w/-]+\.js)$/.exec(url);
    const file = built && (await readFile(new URL(built[1], PACKAGES)).catch(() => undefined));
    const body = { '/': page, '/main.js': script }[url] ?? file;
    response.writeHead(body ? 200 : 404, { 'content-type': url === '/' ? 'text/html' : 'text/javascript' });
    response.end(body ?? '');
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** The default export of `script`, run as a module in headless Chromium. */
async function inChromium({ skip }: TestContext, script: string, imports = {}): Promise<unknown> {
  if (!executablePath) {
    const reason = 'chromium is not on the PATH; on Debian: apt-get install chromium';
    if (process.env.CI === 'true') throw new Error(reason);
    skip(reason);
  }
  const browser = await chromium.launch({ executablePath });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(await serve(script, imports));
  return page.evaluate("import('/main.js').then((module) => module.default)");
}

test('core and conv2d run in Chromium as they are built, with no bundler and no backend', async (context) => {
  const imports = {
    '@visionops/core': '/core/dist/index.js',
    '@visionops/core/operator': '/core/dist/operator/index.js',
    '@visionops/core/convolution': '/core/dist/convolution/index.js',
    '@visionops/conv2d': '/conv2d/dist/index.js',
  };
  const script = `
    import { conv2d, conv2dBackward } from '@visionops/conv2d';
    import { createDevice } from '@visionops/core';

    const device = await createDevice();
    const x = device.tensor([1, 2, 3], [1, 1, 1, 3]);
    const weight = device.tensor([10, 1], [1, 1, 1, 2]);
    const y = conv2d(x, weight);
    const { x: dx } = conv2dBackward({ dy: y, x, weight }, { x: 'new' });
    const half = device.tensor(new Float16Array([1.5]), [1, 1, 1, 1]);
    export default {
      backend: device.backend,
      y: [...(await y.read())],
      dx: [...(await dx.read())],
      half: [...new Float16Array((await conv2d(half, half).read()).buffer)],
    };`;
  expect(await inChromium(context, script, imports)).toEqual({
    backend: 'reference',
    y: [12, 23],
    dx: [120, 242, 23],
    half: [2.25],
  });
});

test('every operator gives its golden values and edge cases in Chromium', async (context) => {
  const sections = ['golden values', 'edge cases'];
  const contents = `
    import { createDevice } from '@visionops/core';
    import { CHECKS } from '../src/checks/index.js';

    const device = await createDevice();
    const passed = [];
    for (const check of ${JSON.stringify(sections)}.flatMap((section) => CHECKS[section])) {
      await check.run(device, { runs: 1, seed: 1 });
      passed.push(check.title);
    }
    export default passed;`;
  const resolveDir = fileURLToPath(new URL('.', import.meta.url));
  const { outputFiles } = await build({
    stdin: { contents, resolveDir },
    bundle: true,
    format: 'esm',
    write: false,
  });
  const titles = sections.flatMap((section) => CHECKS[section].map(({ title }) => title));
  expect(await inChromium(context, outputFiles[0].text)).toEqual(titles);
});
