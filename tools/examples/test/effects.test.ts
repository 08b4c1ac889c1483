import { createDevice } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { afterEach, expect, test } from 'vitest';
import { alignBoxes, enlarge, filter, poolBoxes, shiftColours, swirl } from '../src/demo/effects.js';
import { crop } from '../src/demo/image.js';
import { makePanels } from '../src/demo/panels.js';
import { upscale } from '../src/demo/upscale.js';
import { largestDifference, paint, pixelAt } from './support.js';

const device = await createDevice(cpuNative());
afterEach(() => expect(device.memory().tensors).toBe(0));

/** Red tells a pixel's column and green its row, so a result shows where it was read from. */
const ramp = (width: number, height: number) => paint(width, height, (x, y) => [10 * x, 10 * y, 7]);

test('upscale doubles the size and keeps the content', async () => {
  const [large] = (await upscale(device, ramp(14, 12))).images;
  expect(large).toMatchObject({ width: 28, height: 24 });
  expect(largestDifference(pixelAt(large, 16, 10), [77.5, 47.5, 7])).toBeLessThan(8);
});

test('upscale keeps the colour of a single pixel', async () => {
  const colour = [200, 100, 50];
  const dot = paint(1, 1, () => colour);
  const [large] = (await upscale(device, dot)).images;
  expect(largestDifference(pixelAt(large, 1, 1), colour)).toBeLessThan(8);
});

test('filter reads taps that are dilation apart, zeros past the edge, and adds the level', async () => {
  const toTheRight = { taps: [0, 0, 0, 0, 0, 1, 0, 0, 0], level: 3 };
  const { images } = await filter(device, ramp(6, 4), toTheRight, 2);
  expect(images).toEqual([paint(6, 4, (x, y) => (x < 4 ? [10 * (x + 2) + 3, 10 * y + 3, 10] : [3, 3, 3]))]);
});

test('enlarge with a tent interpolates, and keeps the rim as bright as it was', async () => {
  const { images } = await enlarge(device, ramp(3, 2), [1 / 3, 2 / 3, 1, 2 / 3, 1 / 3], 3);
  const level = (at: number, last: number) => 10 * Math.min(Math.max((at - 1) / 3, 0), last);
  expect(images).toEqual([paint(9, 6, (x, y) => [level(x, 2), level(y, 1), 7])]);
});

test('swirl turns the disc about its centre and leaves the rest', async () => {
  const image = ramp(25, 20);
  // 3.5 pixels below the centre of a disc of radius 10, this angle comes to a quarter turn.
  const [turned] = (await swirl(device, image, Math.PI / 2 / 0.65 ** 2)).images;
  expect(pixelAt(turned, 12, 13)).toEqual([85, 95, 7]);
  const outside = { left: 0, top: 0, width: 2, height: 20 };
  expect(crop(turned, outside)).toEqual(crop(image, outside));
});

test.each([
  ['poolBoxes gives the maximum', poolBoxes, 10],
  ['alignBoxes gives the mean', alignBoxes, 5],
])('%s of each bin', async (_name, effect, aboveFirstPixel) => {
  const boxes = [
    { left: 2, top: 5, width: 4, height: 4 },
    { left: 8, top: 0, width: 4, height: 4 },
  ];
  const { images } = await effect(device, ramp(12, 10), boxes, 2);
  const level = (start: number, bin: number) => 10 * (start + 2 * bin) + aboveFirstPixel;
  expect(images).toEqual(
    boxes.map((box) => paint(2, 2, (x, y) => [level(box.left, x), level(box.top, y), 7])),
  );
});

test('shiftColours takes red from the previous frame and green from the next', async () => {
  const clip = [10, 20, 30].map((level) => paint(2, 2, () => [level, level + 1, level + 2]));
  const { images } = await shiftColours(device, clip);
  expect(images.map((image) => pixelAt(image, 1, 1))).toEqual([
    [0, 21, 12],
    [10, 31, 22],
    [20, 0, 32],
  ]);
});

test('each panel shows the result of the operator that it names', async () => {
  const photo = ramp(25, 20);
  const panels = await makePanels(device, photo, () => {});
  const rows = Object.fromEntries(panels.map((panel) => [panel.title, panel.rows]));

  expect(rows['conv2d + conv2dTranspose'][0][0].image).toMatchObject({ width: 50, height: 40 });

  const swirled = rows.deformableConv2d[0][0].image;
  expect(pixelAt(swirled, 0, 0)).toEqual(pixelAt(photo, 0, 0));
  expect(pixelAt(swirled, 12, 13)).not.toEqual(pixelAt(photo, 12, 13));

  const boxes = (rows.input[0][0].outlines ?? []).slice(0, 3).map(({ box }) => box);
  const effects = { roiPool: poolBoxes, roiAlign: alignBoxes };
  for (const [row, [tag, effect]] of Object.entries(effects).entries()) {
    const tiles = rows['roiPool, roiAlign'][row];
    const { images } = await effect(device, photo, boxes, tiles[0].image.width);
    expect(tiles).toMatchObject(images.map((image) => ({ image, tag })));
  }

  const [frames, shifted] = rows.temporalShift.map((row) => row.map(({ image }) => pixelAt(image, 0, 0)));
  expect(frames[0][0]).toBeLessThan(frames[2][0]);
  expect(shifted.slice(1).map(([red]) => red)).toEqual([frames[0][0], frames[1][0]]);
});
