/** The playground as `npm run playground` serves it, and the ways in which a user works it. */
import { fileURLToPath } from 'node:url';
import { openPage } from '@visionops/conformance/chromium';
import { createServer } from 'vite';
import { afterAll, expect, type TestContext } from 'vitest';
import type { Image } from '../src/demo/image.js';
import { scratchFolder } from './support.js';

const server = await createServer({
  root: fileURLToPath(new URL('../playground', import.meta.url)),
  cacheDir: scratchFolder(),
  logLevel: 'error',
  server: { host: '127.0.0.1', port: 0, watch: null },
});
await server.listen();
afterAll(() => server.close());

/** The page, once it has drawn the default photo. Any error that it logs or throws fails the test. */
export async function openPlayground(context: TestContext, { webgpu = false } = {}) {
  const page = await openPage(context, { webgpu });
  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (line) => line.type() === 'error' && errors.push(line.text()));
  context.onTestFinished(() => expect(errors).toEqual([]));

  const settled = () => page.waitForSelector('main[aria-busy=false]', { timeout: 90_000 });
  await page.goto(server.resolvedUrls?.local[0] as string);
  await settled();

  return {
    page,
    settled,
    text: (selector: string) => page.locator(selector).innerText(),

    async pick(name: string, buffer: Buffer) {
      await page.setInputFiles('#picker', { name, buffer, mimeType: 'application/octet-stream' });
      await settled();
    },

    /** Numbers go to sliders, and words choose among buttons. */
    async set(settings: Record<string, number | string>) {
      for (const [name, value] of Object.entries(settings)) {
        if (typeof value === 'number') await page.fill(`[name=${name}]`, String(value));
        else await page.click(`label:has([name=${name}][value=${value}])`);
      }
      await settled();
    },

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
