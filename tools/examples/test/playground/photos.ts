import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { largestDifference, paint, pixelAt, plain } from '../support.js';
import { inverter } from './inverter.js';
import { openPlayground, preparePlayground, ramp, rampFile } from './page.js';

const cat = readFileSync(new URL('../../photos/chelsea.png', import.meta.url));
const view = 'operators';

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

test('the camera feeds the model until a frame is kept or a photo is chosen, and is then let go', async (context) => {
  const { page, settled, holdWorker, text, pick, set, images } = await openPlayground(context);
  await pick({ 'inverter.onnx': inverter });
  await set({ width: 32, height: 24 });
  async function start() {
    await page.click('#camera');
    await page.waitForSelector('#camera:text("Keep this frame")');
    return page.evaluateHandle("document.querySelector('video').srcObject.getTracks()[0]");
  }

  const track = await start();
  const seen = new Set();
  await expect
    .poll(async () => seen.add(String((await images('results'))[1].pixels)).size, { timeout: 60_000 })
    .toBeGreaterThan(2);
  await page.click('#camera');
  await settled();
  expect([await text('#credit'), await track.evaluate(({ readyState }) => readyState)]).toEqual([
    'From the camera',
    'ended',
  ]);
  expect(await images('photo')).toMatchObject([{ width: 640, height: 480 }]);

  const second = await start();
  await page.setInputFiles('#picker', { name: 'ramp.png', buffer: rampFile, mimeType: 'image/png' });
  await page.waitForSelector('#credit:text("ramp.png")');
  await settled();
  expect([await images('photo'), await second.evaluate(({ readyState }) => readyState)]).toEqual([
    [ramp],
    'ended',
  ]);

  // The model is still at a red frame when the scene has turned blue.
  await page.evaluate(() => {
    const scene = document.createElement('canvas').getContext('2d');
    scene.fillStyle = 'red';
    setInterval(() => scene.fillRect(0, 0, 300, 150), 20);
    navigator.mediaDevices.getUserMedia = async () => scene.canvas.captureStream();
    globalThis.turnBlue = async () => {
      scene.fillStyle = 'blue';
      const probe = new OffscreenCanvas(1, 1).getContext('2d');
      do {
        await new Promise(requestAnimationFrame);
        probe.drawImage(document.querySelector('video'), 0, 0);
      } while (probe.getImageData(0, 0, 1, 1).data[2] < 128);
    };
  });
  const release = await holdWorker();
  await start();
  await page.evaluate('turnBlue()');
  await page.click('#camera');
  await release();
  await settled();
  expect(largestDifference(pixelAt((await images('results'))[0], 9, 9), [0, 0, 255])).toBeLessThan(32);

  await page.evaluate(() => {
    navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', 'NotAllowedError'));
  });
  await page.click('#camera');
  await page.waitForSelector('#message :text("Cannot use the camera: this page is not allowed")');
  expect(await text('#camera')).toBe('Use the camera');
});
