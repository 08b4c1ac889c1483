/** The playground's static files in a folder of a plain host, and the ways in which a user works the page. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startChromium } from '@visionops/conformance/chromium';
import { serveSite } from '@visionops/conformance/site';
import sharp from 'sharp';
import { build } from 'vite';
import { afterAll, expect, type TestContext } from 'vitest';
import type { Image } from '../../src/demo/image.js';
import { paint, scratchFolder } from '../support.js';

export const ROOT = fileURLToPath(new URL('../../playground', import.meta.url));

const folder = scratchFolder();
await build({ root: ROOT, logLevel: 'error', build: { outDir: join(folder, 'some/folder') } });

/** Red tells a pixel's column and green its row, so a result shows where it was read from. */
export const ramp = paint(60, 48, (x, y) => [4 * x, 4 * y, 40]);
export const rampFile = await sharp(ramp.pixels, { raw: { width: 60, height: 48, channels: 3 } })
  .png()
  .toBuffer();

/** Starting Chromium costs more than most of these tests do, so they share a page with WebGPU and one without. */
const pages = new Map();
afterAll(() => Promise.all([...pages.values()].map((page) => page.context().browser().close())));

async function blankPage(context: TestContext, webgpu: boolean) {
  if (!pages.has(webgpu)) {
    const browser = await startChromium(context, { webgpu, camera: true });
    pages.set(webgpu, await browser.newPage({ reducedMotion: 'reduce' }));
  }
  const page = pages.get(webgpu);
  page.setDefaultTimeout(90_000);
  await page.setViewportSize({ width: 800, height: 600 });
  context.onTestFinished(async () => {
    page.removeAllListeners('pageerror');
    page.removeAllListeners('console');
    await page.context().unrouteAll({ behavior: 'ignoreErrors' });
    await page.goto('about:blank');
  });
  return page;
}

const IMPATIENCE =
  '{ const wait = setTimeout; globalThis.setTimeout = (then, ms) => wait(then, ms === 5000 ? 0 : ms) }';

interface Setting {
  view?: string;
  webgpu?: boolean;
  /** Runs in the page's worker before its own script. */
  inWorker?: string;
  /** The page's five seconds of patience with a backend pass at once. */
  impatient?: boolean;
}

/** The page before it is visited. Any error that it throws or logs fails the test, but for a request that `block` ends. */
export async function preparePlayground(
  context: TestContext,
  { view = 'model', inWorker, impatient, webgpu = false }: Setting = {},
) {
  const page = await blankPage(context, webgpu);
  const site = await serveSite(
    {},
    {
      folder,
      async answer({ url }) {
        const prelude = /main-.*js$/.test(url)
          ? inWorker
          : impatient && /index-.*js$/.test(url) && IMPATIENCE;
        return prelude ? { body: `${prelude};${await readFile(join(folder, url))}` } : undefined;
      },
    },
  );
  context.onTestFinished(site.close);
  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (line) => line.type() === 'error' && errors.push(line.text()));
  context.onTestFinished(() =>
    expect(errors.filter((error) => !error.includes('ERR_BLOCKED_BY_CLIENT'))).toEqual([]),
  );

  async function settled() {
    await page.waitForSelector('#backends :checked', { state: 'attached' });
    await page.waitForSelector('main[aria-busy=false]');
  }

  return {
    page,
    settled,
    visit: () => page.goto(`${site.url}/some/folder/index.html#/${view}`, { waitUntil: 'commit' }),
    text: (selector: string) => page.locator(selector).innerText(),
    texts: (selector: string) => page.locator(selector).allInnerTexts(),
    block: (files: string) => page.context().route(files, (route) => route.abort('blockedbyclient')),

    /** Keeps the requests for `files` waiting, until the function that it gives is called. */
    async hold(files: string) {
      let release: () => void;
      const released = new Promise<void>((resolve) => (release = resolve));
      await page.context().route(files, (route) => released.then(() => route.continue()));
      return release;
    },

    /** Keeps the page's next request from its worker, until the function that it gives is called. */
    async holdWorker() {
      await page.evaluate(() => {
        const { postMessage } = Worker.prototype;
        Worker.prototype.postMessage = function (...message) {
          Worker.prototype.postMessage = postMessage;
          globalThis.release = () => this.postMessage(...message);
        };
      });
      return () => page.evaluate('release()');
    },

    async pick(files: Record<string, Uint8Array | string>) {
      const named = Object.entries(files).map(([name, bytes]) => ({
        name,
        buffer: Buffer.from(bytes),
        mimeType: 'application/octet-stream',
      }));
      await page.setInputFiles('#picker', named);
      await settled();
    },

    async drop(name: string, bytes: Uint8Array) {
      const dataTransfer = await page.evaluateHandle(
        ([name, bytes]) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([new Uint8Array(bytes)], name));
          return transfer;
        },
        [name, [...bytes]] as const,
      );
      await page.dispatchEvent('footer', 'drop', { dataTransfer });
      await settled();
    },

    /** Numbers are typed or slid to, and words choose among buttons. */
    async set(settings: Record<string, number | string>) {
      for (const [name, value] of Object.entries(settings)) {
        if (typeof value === 'string') await page.click(`label:has([name=${name}][value="${value}"])`);
        else {
          await page.fill(`input[name=${name}]`, String(value));
          await page.locator(`input[name=${name}]`).blur();
        }
      }
      await settled();
    },

    /** What the button of `card` puts on the clipboard. */
    async copy(card: string) {
      await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
      await page.click(`#${card} .copy`);
      await page.waitForSelector(`#${card} .copy:text("Copied")`);
      return page.evaluate(() => navigator.clipboard.readText());
    },

    isInSight: (selector: string) =>
      page.locator(selector).evaluate((element) => {
        const { top, bottom, height } = element.getBoundingClientRect();
        return height > 0 && top >= 0 && bottom <= innerHeight;
      }),

    /** What a card's canvases hold. */
    async images(card: string): Promise<Image[]> {
      const canvases = await page.$$eval(`#${card} canvas`, (all) =>
        all.map((canvas) => {
          const { width, height } = canvas;
          const { data } = canvas.getContext('2d').getImageData(0, 0, width, height);
          // Text crosses to the test much faster than an array does.
          return { width, height, rgba: new Uint8Array(data).toBase64() };
        }),
      );
      return canvases.map(({ rgba, ...size }) => ({
        ...size,
        pixels: new Uint8ClampedArray(Buffer.from(rgba, 'base64').filter((_, i) => i % 4 < 3)),
      }));
    },
  };
}

/** The page, once it has drawn its sample photo. */
export async function openPlayground(context: TestContext, setting: Setting = {}) {
  const playground = await preparePlayground(context, setting);
  await playground.visit();
  await playground.page.waitForFunction(() => {
    const labels = [...document.querySelectorAll('#backends label:not([hidden])')];
    return (
      labels.length > 0 &&
      labels.every(({ dataset, textContent }) => dataset.kind && !/starting|no answer/.test(textContent))
    );
  });
  await playground.settled();
  return playground;
}
