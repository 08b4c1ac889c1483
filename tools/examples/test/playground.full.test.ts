import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { crop } from '../src/demo/image.js';
import { openPlayground } from './playground-page.js';
import { largestDifference, paint, pixelAt, plain } from './support.js';

const cat = readFileSync(new URL('../photos/chelsea.png', import.meta.url));

/** Red tells a pixel's column and green its row, so a result shows where it was read from. */
const ramp = paint(60, 48, (x, y) => [4 * x, 4 * y, 40]);
const rampFile = await sharp(ramp.pixels, { raw: { width: 60, height: 48, channels: 3 } })
  .png()
  .toBuffer();

test.for([
  { backend: 'webgpu', said: /^webgpu on a software adapter.*swiftshader/is },
  { backend: 'reference', said: /^reference plain TypeScript.*\nWebGPU found no adapter/s },
])('on $backend, every card draws the right pixels and the benchmark runs', async (expected, context) => {
  const { page, settled, text, pick, set, images } = await openPlayground(context, {
    webgpu: expected.backend === 'webgpu',
  });
  expect(await text('#backend')).toMatch(expected.said);
  expect(await text('#credit')).toContain('Stefan van der Walt (CC0)');
  expect((await images('conv2d'))[0]).toMatchObject({ width: 451, height: 300 });

  await pick('ramp.png', rampFile);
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

  await page.click('#benchmark button');
  await settled();
  const operators = 'conv2d conv2dTranspose deformableConv2d roiPool roiAlign temporalShift'.split(' ');
  expect(await page.locator('tbody tr').allInnerTexts()).toEqual(
    operators.map((name) => expect.stringMatching(`^${name}\t\\[.+\t[\\d.,]+ ms\t[\\d.,]+ \\w+/s$`)),
  );
  expect(await text('#benchmark')).toContain('not figures of a GPU');
  expect(await page.isEnabled('#benchmark button')).toBe(true);
  expect(await text('#tensors')).toBe('0');
});

test('a lost GPU gives its reason in the card and in the table, and no figure', async (context) => {
  const { page, settled, text, set } = await openPlayground(context, { webgpu: true });
  await page.workers()[0].evaluate(() => {
    const { createCommandEncoder } = GPUDevice.prototype;
    GPUDevice.prototype.createCommandEncoder = function () {
      this.destroy();
      return createCommandEncoder.call(this);
    };
  });

  await set({ bins: 5 });
  expect(await text('#roi [role=alert]')).toMatch(/^This failed: .*lost.*Reload the page/);
  expect(await text('#roi .note')).toBe('');

  await page.click('#benchmark button');
  await settled();
  const rows = await page.locator('tbody tr').allInnerTexts();
  expect(rows).toEqual(Array(6).fill(expect.stringMatching(/^\w+\tNot timed: .*lost/)));
});

test('photos as people save them are shown upright in RGB, and other files get a message', async (context) => {
  const { page, settled, text, pick, images } = await openPlayground(context);
  const shown = async () => (await images('photo'))[0];

  await pick('large.jpg', await plain(6000, 4000).jpeg().toBuffer());
  expect(await text('#photo .note')).toBe('6000×4000, scaled down to 768×512');
  expect(largestDifference(pixelAt(await shown(), 767, 511), [200, 100, 50])).toBeLessThan(3);

  await pick('thread.png', await plain(20000, 1).png().toBuffer());
  expect(await shown()).toEqual(paint(768, 1, () => [200, 100, 50]));

  await pick('grey.png', await plain(1, 1, 'rgb(90, 90, 90)').toColourspace('b-w').png().toBuffer());
  expect(await shown()).toEqual(paint(1, 1, () => [90, 90, 90]));

  await pick('alpha.png', await plain(2, 2, 'rgb(255, 0, 0)').ensureAlpha(0.2).png().toBuffer());
  expect(await shown()).toEqual(paint(2, 2, () => [255, 204, 204]));

  await pick('turned.jpg', await sharp(rampFile).withMetadata({ orientation: 6 }).jpeg().toBuffer());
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
    await pick(name, bytes);
    expect(await text('#message')).toContain(`Cannot read “${name}” as an image`);
    expect(await text('#credit')).toBe('turned.jpg');
  }

  const name = `${markup}${'W'.repeat(200)}.png`;
  const dataTransfer = await page.evaluateHandle(
    ([name, bytes]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    [name, [...rampFile]] as const,
  );
  await page.dispatchEvent('footer', 'drop', { dataTransfer });
  await settled();
  expect(await shown()).toEqual(ramp);
  expect(await text('#credit')).toBe(name);
  expect(await page.isVisible('#message')).toBe(false);

  await page.setViewportSize({ width: 320, height: 640 });
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);
  expect(await text('#tensors')).toBe('0');
});

test('a burst of moves ends on the last, without drawing each, and the box follows a drag', async (context) => {
  const { page, settled, text, pick, set, images } = await openPlayground(context);
  await pick('ramp.png', rampFile);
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
  expect(draws).toBe(2);
  expect(await images('roi')).toMatchObject([{ width: 1 }, { width: 1 }]);

  await page.hover('#overlay');
  await page.mouse.down();
  await page.mouse.move(1200, 700, { steps: 20 });
  await page.mouse.up();
  await settled();
  expect((await images('roi'))[0]).toEqual(paint(1, 1, () => pixelAt(ramp, 59, 47)));
  expect(await page.getAttribute('#overlay path', 'd')).toBe('M36 24h24v24h-24z');
  expect(await text('#tensors')).toBe('0');
});

test('a finger moves the box by a tap or sideways, and otherwise scrolls the page', async (context) => {
  const { page, settled } = await openPlayground(context);
  await page.setViewportSize({ width: 390, height: 800 });
  const session = await page.context().newCDPSession(page);
  await session.send('Emulation.setTouchEmulationEnabled', { enabled: true });

  /** Touches the photo at each of `spots`, given as shares of its size, and says where the box then is. */
  async function stroke(...spots: number[][]) {
    const { x, y, width, height } = await page.locator('#overlay').boundingBox();
    for (const [i, [across, down]] of spots.entries()) {
      const touchPoints = [{ x: x + across * width, y: y + down * height }];
      await session.send('Input.dispatchTouchEvent', { type: i ? 'touchMove' : 'touchStart', touchPoints });
    }
    await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    await settled();
    return Promise.all(['across', 'down'].map((name) => page.inputValue(`[name=${name}]`)));
  }

  expect(await stroke([0.7, 0.6])).toEqual(['70', '60']);
  expect(await stroke([0.5, 0.8], [0.4, 0.8], [0.2, 0.8])).toEqual(['20', '80']);
  expect(await stroke([0.9, 0.9], [0.9, 0.7], [0.9, 0.3])).toEqual(['20', '80']);
  await page.waitForFunction('scrollY > 0');
});
