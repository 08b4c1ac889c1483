import { fileURLToPath } from 'node:url';
import { createDevice } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import sharp from 'sharp';
import { build } from 'vite';
import { expect, test } from 'vitest';
import { boxesIn } from '../src/ocr/boxes.js';
import { alphabetOf, decode } from '../src/ocr/ctc.js';
import { readOcrFiles } from '../src/ocr/files.js';
import { type Point, pointIn, smallestBox } from '../src/ocr/geometry.js';
import { renderLines } from '../src/ocr/picture.js';
import { createTextReader } from '../src/ocr/reader.js';
import { paint } from './support.js';
import { LINES, PAGE, page } from './text-pictures.js';

const device = await createDevice(cpuNative());
const files = await readOcrFiles();
const reader = await createTextReader(device, files);
const white = (width: number, height: number) => paint(width, height, () => [255, 255, 255]);

test('rendered lines are read back in order, each with its place and direction', async () => {
  const pixels = new Uint8ClampedArray(await page().removeAlpha().raw().toBuffer());
  const lines = await reader.read({ ...PAGE, pixels });
  // The recogniser is trained mostly on Chinese, and leaves out some spaces.
  const letters = (text: string) => text.replaceAll(' ', '');
  expect(lines.map(({ text }) => letters(text))).toEqual(LINES.map(({ words }) => letters(words)));
  for (const [i, { x, y, size, degrees }] of LINES.entries()) {
    const { box } = lines[i];
    const [left, baseline] = pointIn(box, 0, 0.75);
    expect(Math.hypot(left - x, baseline - y)).toBeLessThan(size / 2);
    expect(Math.cos(box.angle - (degrees * Math.PI) / 180)).toBeGreaterThan(0.995);
  }
});

test.each([
  [64, 48],
  [1, 1],
  [2000, 2],
])('a blank picture of %ix%i has no text', async (width, height) => {
  expect(await reader.read(white(width, height))).toEqual([]);
});

test('a reader leaves no tensor behind, nor does one that fails to load', async () => {
  const own = await createDevice(cpuNative());
  await expect(createTextReader(own, { ...files, recognition: new Uint8Array(0) })).rejects.toThrow('empty');
  const { read, dispose } = await createTextReader(own, files);
  const line = page(LINES.slice(0, 1)).extract({ left: 0, top: 0, width: 480, height: 96 });
  const pixels = new Uint8ClampedArray(await line.removeAlpha().raw().toBuffer());
  expect(await read({ width: 480, height: 96, pixels })).toHaveLength(1);
  dispose();
  expect(own.memory().tensors).toBe(0);
});

test('the reader bundles for a browser with nothing of Node', async () => {
  const entry = fileURLToPath(new URL('../src/ocr/reader.ts', import.meta.url));
  const [{ output }] = await build({
    configFile: false,
    logLevel: 'silent',
    build: {
      write: false,
      minify: false,
      lib: { entry, formats: ['es'] },
      rollupOptions: { external: /^(node:|sharp$|@visionops\/)/ },
    },
  });
  expect(output[0].imports.filter((name) => !name.startsWith('@visionops/'))).toEqual([]);
  expect(output[0].code).not.toMatch(/\b(Buffer|process)\./);
});

test('the smallest box round a turned rectangle is that rectangle', () => {
  const box = { centre: [30, 20] as Point, length: 40, height: 10, angle: -0.4 };
  const shares = [0, 0.3, 1];
  const points = shares.flatMap((along) => shares.map((down) => pointIn(box, along, down)));
  const close = (value: number) => expect.closeTo(value, 9);
  expect(smallestBox(points)).toEqual({
    centre: [close(30), close(20)],
    length: close(40),
    height: close(10),
    angle: close(-0.4),
  });
});

test('a patch of the map gives a box in the image, unless it is faint or thin', () => {
  const [width, height] = [40, 30];
  const valueAt = (x: number, y: number) =>
    x < 5 || x > 25 ? 0 : y >= 2 && y <= 8 ? 0.9 : y >= 12 && y <= 18 ? 0.4 : Number(y === 25);
  const values = new Float32Array(width * height).map((_, i) => valueAt(i % width, Math.floor(i / width)));
  const boxes = boxesIn({ values, width, height }, { width: 80, height: 60 });
  expect(boxes).toMatchObject([
    { centre: [expect.closeTo(31), expect.closeTo(11)], angle: expect.closeTo(0) },
  ]);
  expect(boxes[0].length - boxes[0].height).toBeCloseTo(40 - 12);
});

test('CTC merges repeats, unless a blank parts them', () => {
  const alphabet = alphabetOf('a\r\nb\r\n');
  const steps = [1, 1, 0, 1, 3, 2, 0].flatMap((best) => alphabet.map((_, i) => (i === best ? 0.97 : 0.01)));
  expect(decode(Float32Array.from(steps), alphabet)).toEqual({
    text: 'aa b',
    confidence: expect.closeTo(0.97),
  });
});

test('a space that wins no step is found over its whole gap', () => {
  const [a, gap] = [
    [0, 1, 0],
    [0.94, 0, 0.06],
  ];
  expect(decode(Float32Array.from([a, gap, a, gap, gap, a].flat()), alphabetOf('a')).text).toBe('aa a');
});

test('markup that was read is drawn as text', async () => {
  const box = { centre: [200, 20] as Point, length: 390, height: 30, angle: 0 };
  const text = '</text><rect width="999" height="99" fill="lime"/><text>&\0';
  const pixels = await sharp(await renderLines(white(400, 40), [{ text, confidence: 1, box }]))
    .raw()
    .toBuffer();
  const count = (isSought: (red: number, green: number) => boolean) =>
    pixels.filter((red, i) => i % 3 === 0 && isSought(red, pixels[i + 1])).length;
  expect(count((red, green) => green > red + 50)).toBe(0);
  expect(count((red, green) => red < 128 && green < 128)).toBeGreaterThan(100);
});
