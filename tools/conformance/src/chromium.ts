/** Headless Chromium, for tests. */
import { build } from 'esbuild';
import { type Browser as Chromium, chromium, type Page } from 'playwright-core';
import type { TestContext } from 'vitest';
import { type Browser, requireProgram, type Site, serveSite } from './site.js';

/** Without these Chromium draws in plain software, and its WebGPU then takes no video. */
const DRAW_ON_ADAPTER = [
  '--use-angle=swiftshader',
  '--enable-unsafe-swiftshader',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-webgpu-adapter=swiftshader',
];

type Features = Readonly<Partial<Record<'webgpu' | 'camera' | 'gpuVideo', boolean>>>;

/** With `webgpu` it has Chromium's software adapter, and with `camera` its test pattern. The caller closes it. */
export function startChromium(
  context: TestContext,
  { webgpu, camera, gpuVideo }: Features = {},
): Promise<Chromium> {
  const args = [
    ...(webgpu ? ['--enable-unsafe-webgpu'] : []),
    ...(gpuVideo ? DRAW_ON_ADAPTER : []),
    ...(camera ? ['--use-fake-device-for-media-stream', '--use-fake-ui-for-media-stream'] : []),
  ];
  return chromium.launch({ executablePath: requireProgram(context, 'chromium'), args });
}

/** A page that closes with the test. */
export async function openPage(context: TestContext, features?: Features): Promise<Page> {
  const browser = await startChromium(context, features);
  context.onTestFinished(() => browser.close());
  return browser.newPage();
}

export async function launchChromium(executablePath: string, url: string): Promise<Browser> {
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage();
  const ended = new Promise((resolve) => page.once('crash', resolve).once('close', resolve));
  await page.goto(url);
  return { ended, close: () => browser.close() };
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

/** The default export of `script`, run as a module on a page from 127.0.0.1. */
export async function inChromium(
  context: TestContext,
  script: string,
  {
    webgpu = false,
    gpuVideo = false,
    ...site
  }: Site & { readonly webgpu?: boolean; readonly gpuVideo?: boolean } = {},
): Promise<unknown> {
  const page = await openPage(context, { webgpu, gpuVideo });
  const { url, close } = await serveSite({ '/main.js': script }, site);
  context.onTestFinished(close);
  await page.goto(url);
  return page.evaluate("import('/main.js').then((module) => module.default)");
}
