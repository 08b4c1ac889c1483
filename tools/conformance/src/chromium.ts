/** Headless Chromium, for tests. */
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import { build } from 'esbuild';
import { chromium, type Page } from 'playwright-core';
import type { TestContext } from 'vitest';

const executablePath: string | undefined = (process.env.PATH ?? '')
  .split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find((path) => existsSync(path));

/** A page that closes with the test. With `webgpu`, it has Chromium's software adapter. */
export async function openPage(
  { skip, onTestFinished }: TestContext,
  { webgpu = false } = {},
): Promise<Page> {
  if (!executablePath) {
    const reason = 'chromium is not on the PATH; on Debian: apt-get install chromium';
    if (process.env.CI === 'true') throw new Error(reason);
    return skip(reason);
  }
  const browser = await chromium.launch({ executablePath, args: webgpu ? ['--enable-unsafe-webgpu'] : [] });
  onTestFinished(() => browser.close());
  return browser.newPage();
}

/** `contents` and all that it imports, as seen from `folder`, in one module. */
export async function bundle(contents: string, folder: string, minify = false): Promise<string> {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: folder },
    bundle: true,
    format: 'esm',
    write: false,
    minify,
  });
  return outputFiles[0].text;
}

export interface Site {
  readonly webgpu?: boolean;
  /** The page's import map. */
  readonly imports?: object;
  /** Its scripts and WebAssembly are served too. */
  readonly folder?: string;
}

/** The default export of `script`, run as a module on a page from 127.0.0.1. */
export async function inChromium(
  context: TestContext,
  script: string,
  { webgpu = false, imports = {}, folder }: Site = {},
): Promise<unknown> {
  const page = await openPage(context, { webgpu });
  const html = `<!doctype html><script type="importmap">${JSON.stringify({ imports })}</script>`;
  const server = createServer(async ({ url = '' }, response) => {
    const isFile = folder && /^(\/[\w-]+(\.[\w-]+)*)+$/.test(url);
    const file = isFile ? await readFile(join(folder, url)).catch(() => undefined) : undefined;
    const body = { '/': html, '/main.js': script }[url] ?? file;
    const type = url === '/' ? 'text/html' : url.endsWith('.wasm') ? 'application/wasm' : 'text/javascript';
    response.writeHead(body ? 200 : 404, { 'content-type': type }).end(body);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  context.onTestFinished(() => void server.close());
  await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  return page.evaluate("import('/main.js').then((module) => module.default)");
}
