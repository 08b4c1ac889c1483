import sharp from 'sharp';
import { expect, test } from 'vitest';
import { crop } from '../../src/demo/image.js';
import { largestDifference, paint, pixelAt, plain } from '../support.js';
import { openPlayground, ramp, rampFile } from './page.js';

const view = 'operators';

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
  const { page, settled, holdWorker, pick, set, images } = await openPlayground(context, { view });
  await pick({ 'ramp.png': rampFile });
  const looks = (card: string) =>
    page.locator(card).evaluate((card) => ({
      busy: card.ariaBusy,
      dimmed: getComputedStyle(card.querySelector('.stage')).opacity < 0.5,
      says: getComputedStyle(card.querySelector('.note'), '::after').content,
    }));
  const finished = { busy: 'false', dimmed: false, says: 'none' };

  const release = await holdWorker();
  await page.fill('[name=bins]', '7');
  await expect
    .poll(() => looks('#roi'), { timeout: 60_000 })
    .toEqual({ busy: 'true', dimmed: true, says: '"working…"' });
  expect(await looks('#conv2d')).toEqual(finished);
  await release();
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
