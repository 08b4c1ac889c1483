/** The installed WebAssembly backend, through each bundler with no configuration. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build, createLogger, createServer } from 'vite';
import { beforeEach, describe, expect, type TestContext, test } from 'vitest';
import webpack from 'webpack';
import { openPage } from '../../conformance/src/chromium.js';
import { ISOLATED, serveSite } from '../../conformance/src/site.js';
import { packageNamed, write } from '../src/workspace.js';
import { withEsbuild, withWebpack } from './deployments.js';
import { run } from './support.js';

export const OUTCOME = 'workers 2 30';

/** Defines `outcome()`, which gives OUTCOME. */
export function wasmProgram(scope = '@visionops') {
  return `
    import { conv2d } from '${scope}/conv2d';
    import { createDevice } from '${scope}/core';
    import { wasm } from '${scope}/wasm';
    async function outcome() {
      const device = await createDevice(wasm({ threads: 2 }));
      const x = device.tensor([1, 2, 3, 4], [1, 1, 2, 2]);
      return [device.info.runsOn, device.info.threads, ...(await conv2d(x, x).read())].join(' ');
    }`;
}

export const SHOW_OUTCOME = 'outcome().catch(String).then((text) => { globalThis.shown = text; });';

export async function outcomeAt(context: TestContext, url: string) {
  const page = await openPage(context);
  await page.goto(url);
  return (await page.waitForFunction('globalThis.shown')).jsonValue();
}

async function outcomeOfFolder(context: TestContext, folder: string, html: string) {
  const { url, close } = await serveSite({ '/': html }, { folder, headers: ISOLATED });
  context.onTestFinished(close);
  return outcomeAt(context, url);
}

export function describeWasm(project: () => string) {
  const root = () => join(project(), 'wasm-app');

  describe('wasm runs', () => {
    beforeEach(({ skip }) => {
      const isBuilt = existsSync(join(packageNamed('wasm').folder, 'dist/simd.wasm'));
      if (!isBuilt && process.env.CI !== 'true') skip('its binaries are not built');
      write(join(root(), 'page.js'), wasmProgram() + SHOW_OUTCOME);
      write(join(root(), 'index.html'), '<script type="module" src="/page.js"></script>');
      write(join(root(), 'server.mjs'), `${wasmProgram()} outcome().then(console.log);`);
    });

    test('in a page that Vite has built', async (context) => {
      const warnings: string[] = [];
      const customLogger = { ...createLogger('silent'), warn: (message: string) => warnings.push(message) };
      await build({ root: root(), logLevel: 'warn', customLogger });
      expect(warnings).toEqual([]);
      const folder = join(root(), 'dist');
      expect(await outcomeOfFolder(context, folder, readFileSync(join(folder, 'index.html'), 'utf8'))).toBe(
        OUTCOME,
      );
    });

    test("in a page from Vite's development server", async (context) => {
      const options = { host: '127.0.0.1', port: 0, headers: ISOLATED };
      const server = await (
        await createServer({ root: root(), logLevel: 'error', server: options })
      ).listen();
      context.onTestFinished(() => server.close());
      expect(await outcomeAt(context, server.resolvedUrls?.local[0] as string)).toBe(OUTCOME);
    });

    test('in a page that webpack has built', async (context) => {
      const path = join(root(), 'webpack');
      const stats = await promisify(webpack)({
        entry: join(root(), 'page.js'),
        mode: 'production',
        output: { path },
      });
      // Its only warnings are that a binary is larger than it likes a script to be.
      expect(stats.toString('errors-warnings')).not.toMatch(
        /ERROR|WARNING in (?!asset size|webpack performance)/,
      );
      expect(await outcomeOfFolder(context, path, '<script src="/main.js"></script>')).toBe(OUTCOME);
    });

    test.for(['esm', 'cjs'] as const)('in a server that is bundled as %s', async (format) => {
      for (const bundler of [withEsbuild, withWebpack]) {
        const bundle = await bundler(join(root(), 'server.mjs'), format);
        expect(await run(root(), process.execPath, [bundle])).toMatchObject({ stdout: OUTCOME, stderr: '' });
      }
    });
  });
}
