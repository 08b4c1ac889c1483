import { readFileSync } from 'node:fs';
import { marked } from 'marked';
import sharp from 'sharp';
import { createServer } from 'vite';
import { expect, test } from 'vitest';
import { crop } from '../src/demo/image.js';
import { openPlayground, preparePlayground, ROOT, ramp, rampFile } from './playground-page.js';
import { largestDifference, paint, pixelAt, plain, scratchFolder } from './support.js';

const cat = readFileSync(new URL('../photos/chelsea.png', import.meta.url));
const cacheDir = scratchFolder();
const view = 'operators';
const OPERATORS = 'conv2d conv2dTranspose deformableConv2d roiPool roiAlign temporalShift'.split(' ');

test('every card draws the right pixels on wasm and on WebGPU, and wasm takes over from a lost GPU', async (context) => {
  const { page, text, pick, set, images } = await openPlayground(context, { view, webgpu: true });
  expect(await text('#backends')).toMatch(
    /^webgpu\non a software adapter, not a GPU: .*swiftshader\nwasm\non the CPU: .*simd, 1 thread$/,
  );
  expect(await page.inputValue('#backends :checked')).toBe('wasm');
  expect(await text('#credit')).toContain('Stefan van der Walt (CC0)');
  expect((await images('conv2d'))[0]).toMatchObject({ width: 451, height: 300 });

  await pick({ 'ramp.png': rampFile });
  // The box is 24 by 24, with its corner at (18, 12).
  await set({ across: 50, down: 50, boxSize: 50 });

  await set({ filter: 'sobel', dilation: 3 });
  expect(pixelAt((await images('conv2d'))[0], 30, 20)).toEqual([128 + 4 * 6 * 4, 128, 128]);

  await set({ stamp: 'nearest', stride: 3 });
  expect(await images('conv2dTranspose')).toEqual([
    crop(ramp, { left: 18, top: 12, width: 24, height: 24 }),
    paint(72, 72, (x, y) => pixelAt(ramp, 18 + Math.floor(x / 3), 12 + Math.floor(y / 3))),
  ]);

  await set({ degrees: 360, discSize: 100 });
  const [swirled] = await images('deformableConv2d');
  // 11.5 pixels into a radius of 24, a full twist comes to 97.5°, which reads column 28.5 of row 35.
  expect(pixelAt(swirled, 41, 23)).toEqual([4 * 28.5, 4 * 35, 40]);
  expect(pixelAt(swirled, 3, 23)).toEqual(pixelAt(ramp, 3, 23));

  await set({ bins: 6 });
  const bins = (within: number) =>
    paint(6, 6, (x, y) => [4 * (18 + 4 * x + within), 4 * (12 + 4 * y + within), 40]);
  expect(await images('roi')).toEqual([bins(3), bins(1.5)]);

  await set({ pan: 5, frame: 4 });
  expect(await images('temporalShift')).toEqual([
    crop(ramp, { left: 23, top: 12, width: 24, height: 24 }),
    paint(24, 24, (x, y) => [4 * (18 + x), 4 * (12 + y), 40]),
  ]);

  const times = await page.locator('.scene .note').allInnerTexts();
  expect(times).toEqual(Array(5).fill(expect.stringMatching(/^[\d.,]+ ms/)));

  const drawn = () =>
    Promise.all(['conv2d', 'conv2dTranspose', 'deformableConv2d', 'roi', 'temporalShift'].map(images));
  const onWasm = (await drawn()).flat();
  await page.$$eval('.scene canvas', (all) => all.map((canvas) => (canvas.width = 1)));
  await set({ backend: 'webgpu' });
  for (const [i, { pixels, ...size }] of (await drawn()).flat().entries()) {
    expect(onWasm[i]).toMatchObject(size);
    expect(largestDifference([...pixels], [...onWasm[i].pixels])).toBeLessThanOrEqual(1);
  }
  expect(await page.inputValue('#backends :checked')).toBe('webgpu');
  expect(await text('#tensors')).toBe('0');

  await page.workers()[0].evaluate(() => {
    const { createCommandEncoder } = GPUDevice.prototype;
    GPUDevice.prototype.createCommandEncoder = function () {
      this.destroy();
      return createCommandEncoder.call(this);
    };
  });
  await set({ bins: 5 });
  expect(await text('#backends')).toMatch(/^webgpu\nnot available: .*lost/);
  expect(await page.inputValue('#backends :checked')).toBe('wasm');
  expect(await images('roi')).toMatchObject([{ width: 5 }, { width: 5 }]);
});

test('the benchmark keeps the focus, shows its progress in sight, and copies itself with the adapter', async (context) => {
  const { page, settled, text, texts, copy, isInSight } = await openPlayground(context, {
    view: 'benchmark',
    webgpu: true,
  });
  await page.setViewportSize({ width: 320, height: 480 });
  const hasFocus = () => page.evaluate("document.activeElement.matches('#benchmark .start')");
  await page.press('#benchmark .start', 'Enter');
  await page.waitForSelector('#benchmark [role=status]:text("Measuring")');
  expect([await isInSight('#benchmark [role=status]'), await isInSight('#benchmark progress')]).toEqual([
    true,
    true,
  ]);
  expect([await text('#benchmark .start'), await hasFocus()]).toEqual(['Stop', true]);
  await settled();
  expect([await text('#benchmark .start'), await hasFocus()]).toEqual(['Run the benchmark', true]);

  const figures = (await texts('#benchmark td:not(:first-child)')).map((cell) =>
    cell.replace(/\n(.*)/, ' ($1)'),
  );
  expect(figures).toEqual(Array(12).fill(expect.stringMatching(/^[\d.,]+ ms \([\d.,]+ \w+\/s\)$/)));
  const markdown = await copy('benchmark');
  expect(markdown).toMatch(/^- webgpu: `on a software adapter, not a GPU: .*swiftshader`$/m);
  const { header, rows } = marked.lexer(markdown).find(({ type }) => type === 'table');
  expect(header.map(({ text }) => text)).toEqual(['Layer', 'webgpu (software)', 'wasm']);
  expect(rows.map(([{ text }]) => text.split(' ')[0])).toEqual(OPERATORS);
  expect(rows.flatMap((row) => row.slice(1).map(({ text }) => text))).toEqual(figures);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);

  await page.evaluate(
    "navigator.clipboard.writeText = () => Promise.reject(new Error('not allowed'))  && 0".replace(
      '  && 0',
      '',
    ),
  );
  await page.click('#benchmark .copy');
  expect(await page.locator('#benchmark textarea:focus').inputValue()).toBe(markdown);

  await page.locator('#benchmark .start').pressSequentially('  ');
  await settled();
  expect([await text('#benchmark [role=status]'), await text('#tensors')]).toEqual(['Stopped.', '0']);
});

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

test('photos as people save them are shown upright in RGB, and other files get a message in sight', async (context) => {
  const { page, text, pick, drop, images, isInSight } = await openPlayground(context, { view });
  expect(await text('#backends')).toMatch(/^webgpu\nnot available: WebGPU found no adapter/);
  const shown = async () => (await images('photo'))[0];

  await pick({ 'large.jpg': await plain(6000, 4000).jpeg().toBuffer() });
  expect(await text('#photo .note')).toBe('6000×4000, scaled down to 2560×1707');
  const [filtered] = await images('deformableConv2d');
  expect(filtered).toMatchObject({ width: 768, height: 512 });
  expect(largestDifference(pixelAt(filtered, 767, 511), [200, 100, 50])).toBeLessThan(3);

  await pick({ 'thread.png': await plain(20000, 1).png().toBuffer() });
  expect(await shown()).toEqual(paint(2560, 1, () => [200, 100, 50]));

  await pick({ 'grey.png': await plain(1, 1, 'rgb(90, 90, 90)').toColourspace('b-w').png().toBuffer() });
  expect(await shown()).toEqual(paint(1, 1, () => [90, 90, 90]));

  await pick({ 'alpha.png': await plain(2, 2, 'rgb(255, 0, 0)').ensureAlpha(0.2).png().toBuffer() });
  expect(await shown()).toEqual(paint(2, 2, () => [255, 204, 204]));

  await pick({ 'turned.jpg': await sharp(rampFile).withMetadata({ orientation: 6 }).jpeg().toBuffer() });
  const upright = await shown();
  expect(upright).toMatchObject({ width: 48, height: 60 });
  expect(largestDifference(pixelAt(upright, 7, 10), pixelAt(ramp, 10, 40))).toBeLessThan(8);
  expect(await page.locator('[role=alert]:visible').count()).toBe(0);

  const markup = '<img src=x> &amp; "é"';
  const jpeg = await sharp(cat).jpeg().toBuffer();
  for (const [name, bytes] of Object.entries({
    [`${markup}.jpg`]: Buffer.from('not an image'),
    'empty.png': Buffer.alloc(0),
    'cut.png': cat.subarray(0, cat.length / 2),
    'cut.jpg': jpeg.subarray(0, jpeg.length / 2),
  })) {
    await pick({ [name]: bytes });
    expect(await text('#message')).toContain(`Cannot read “${name}” as an image`);
    expect(await text('#credit')).toBe('turned.jpg');
  }

  await page.setViewportSize({ width: 320, height: 640 });
  await page.click('#message button');
  expect(await page.isVisible('#message p')).toBe(false);
  await page.locator('footer').scrollIntoViewIfNeeded();
  await drop('late.png', Buffer.from('not an image'));
  expect([await isInSight('#message p'), await isInSight('h1')]).toEqual([true, false]);

  const name = `${markup}${'W'.repeat(200)}.png`;
  await drop(name, rampFile);
  expect(await shown()).toEqual(ramp);
  expect(await text('#credit')).toBe(name);
  expect(await page.isVisible('#message p')).toBe(false);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);
  expect(await text('#tensors')).toBe('0');
});

test('at 320 and 360 pixels, no header overprints or cuts its figures', async (context) => {
  const { page } = await openPlayground(context, { view });
  for (const width of [320, 360]) {
    await page.setViewportSize({ width, height: 640 });
    const faults = await page.$$eval('.card > header:visible', (headers) =>
      headers.map((header) => {
        const [title, note] = header.children;
        note.textContent =
          title.textContent === 'photo' ? '6000×4000, scaled down to 2560×1707' : '1,150 ms, 1,230 ms';
        // Of the letters, which may reach past their elements.
        const [a, b] = [title, note].map((element) => {
          const range = new Range();
          range.selectNodeContents(element);
          return range.getBoundingClientRect();
        });
        const overprints = a.right > b.left && a.bottom > b.top + 1;
        return overprints || Math.max(a.right, b.right) > header.getBoundingClientRect().right + 0.5;
      }),
    );
    expect(faults).toEqual(Array(6).fill(false));
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
  }
});

test('a card looks unfinished until it is redrawn, and a burst of moves draws only the last', async (context) => {
  const { page, settled, pick, set, images } = await openPlayground(context, { view });
  await pick({ 'ramp.png': rampFile });
  const looks = (card: string) =>
    page.locator(card).evaluate((card) => ({
      busy: card.ariaBusy,
      dimmed: getComputedStyle(card.querySelector('.stage')).opacity < 0.5,
      says: getComputedStyle(card.querySelector('.note'), '::after').content,
    }));
  const finished = { busy: 'false', dimmed: false, says: 'none' };

  await page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (...message) {
      globalThis.release = () => {
        Worker.prototype.postMessage = postMessage;
        this.postMessage(...message);
      };
    };
  });
  await page.fill('[name=bins]', '7');
  await expect
    .poll(() => looks('#roi'), { timeout: 60_000 })
    .toEqual({ busy: 'true', dimmed: true, says: '"working…"' });
  expect(await looks('#conv2d')).toEqual(finished);
  await page.evaluate('release()');
  await settled();
  expect(await looks('#roi')).toEqual(finished);

  await set({ boxSize: 50 });
  const draws = await page.evaluate(async () => {
    let count = 0;
    new MutationObserver((changes) => (count += changes.length)).observe(
      document.querySelector('#roi canvas'),
      { attributeFilter: ['width'] },
    );
    const slider = document.querySelector('[name=bins]');
    for (let bins = 48; bins >= 1; bins--) {
      slider.value = bins;
      slider.dispatchEvent(new Event('input', { bubbles: true }));
    }
    while (document.querySelector('main').ariaBusy === 'true') await new Promise(requestAnimationFrame);
    return count;
  });
  expect(draws).toBe(1);
  expect(await images('roi')).toMatchObject([{ width: 1 }, { width: 1 }]);
});

test('the box shows on white, and a mouse or a finger drags it or its corners without a jump', async (context) => {
  const { page, settled, pick, set } = await openPlayground(context, { view });
  await page.setViewportSize({ width: 360, height: 720 });
  await pick({ 'white.png': await plain(100, 100, 'white').png().toBuffer() });
  await set({ across: 50, down: 50, boxSize: 40 });
  await page.evaluate('scrollTo(0, 0)');
  const photo = await page.locator('#overlay').boundingBox();
  expect(photo.width).toBeCloseTo(photo.height, 0);
  const onScreen = ([x, y]: number[]) => ({
    x: photo.x + (x * photo.width) / 100,
    y: photo.y + (y * photo.height) / 100,
  });

  const clip = { ...onScreen([25, 45]), width: photo.width / 10, height: 4 };
  const [{ min, max }] = (await sharp(await page.screenshot({ clip })).stats()).channels;
  expect([min, max]).toEqual([0, 255]);

  /** Its left, top and side in the photo's pixels. */
  async function box() {
    await settled();
    return page.$eval('#box', ({ style }) =>
      [style.left, style.top, style.width].map((each) => Math.round(parseFloat(each))),
    );
  }

  async function drag(...spots: number[][]) {
    for (const [i, { x, y }] of spots.map(onScreen).entries()) {
      await page.mouse.move(x, y);
      if (i === 0) await page.mouse.down();
    }
    await page.mouse.up();
    return box();
  }

  expect(await drag([38, 60])).toEqual([30, 30, 40]);
  expect(await drag([38, 60], [48, 55])).toEqual([40, 25, 40]);
  expect(await drag([80, 65], [90, 75])).toEqual([40, 25, 50]);
  expect(await drag([40, 25], [60, 45])).toEqual([60, 45, 30]);
  expect(await drag([90, 45], [120, 15])).toEqual([60, 35, 40]);
  expect(await drag([20, 20], [-10, 50])).toEqual([0, 30, 40]);

  const session = await page.context().newCDPSession(page);
  context.onTestFinished(() => session.detach());
  await session.send('Emulation.setTouchEmulationEnabled', { enabled: true });
  async function stroke(...spots: number[][]) {
    for (const [i, point] of spots.map(onScreen).entries())
      await session.send('Input.dispatchTouchEvent', {
        type: i ? 'touchMove' : 'touchStart',
        touchPoints: [point],
      });
    await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    await page.evaluate(() => new Promise(requestAnimationFrame));
    return box();
  }

  expect(await stroke([15, 55], [15, 45], [15, 30])).toEqual([0, 5, 40]);
  expect(await stroke([15, 30], [15, 45], [15, 70])).toEqual([0, 45, 40]);
  expect(await stroke([40, 45], [50, 35], [55, 30])).toEqual([0, 30, 55]);
  expect(await page.evaluate('scrollY')).toBe(0);
  await stroke([72.5, 10]);
  await expect.poll(box, { timeout: 60_000 }).toEqual([45, 0, 55]);
  expect(await stroke([10, 90], [10, 70], [10, 30])).toEqual([45, 0, 55]);
  await page.waitForFunction('scrollY > 0');
});

test('without its sample photo or an answer from the adapter, the page says so and works', async (context) => {
  const inWorker = 'GPU.prototype.requestAdapter = () => new Promise(() => {})';
  const { page, visit, block, text, pick, images } = await preparePlayground(context, { view, inWorker });
  await block('**/chelsea*');
  await visit();
  await page.waitForSelector('#message :text("The sample photo did not load")');
  await pick({ 'ramp.png': rampFile });
  expect(await images('conv2d')).toMatchObject([{ width: 60, height: 48 }]);
  await page.waitForSelector('label:has([value=webgpu]) :text("no answer in 5 seconds")');
  expect(await text('body')).not.toContain('starting…');
});

test('a photo that is chosen before the script or the sample has arrived is the one that stays', async (context) => {
  const { page, visit, hold, settled, text, images } = await preparePlayground(context, { view });
  const [releaseScript, releaseSample] = [await hold('**/index-*.js'), await hold('**/chelsea*')];
  await visit();
  await page.setInputFiles('#picker', { name: 'early.png', buffer: rampFile, mimeType: 'image/png' });
  releaseScript();
  await page.waitForSelector('#conv2d canvas[width="60"]');
  releaseSample();
  await settled();
  expect([await text('#credit'), await images('photo')]).toEqual(['early.png', [ramp]]);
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
