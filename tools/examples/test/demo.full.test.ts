import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { beforeAll, expect, test } from 'vitest';
import { PANEL, renderPicture } from '../src/demo/picture.js';
import { shorten, text } from '../src/demo/svg.js';
import { runSource, runTranspiled } from './commands.js';
import { plain, scratchFolder } from './support.js';

const folder = scratchFolder();
const cat = readFileSync(new URL('../photos/chelsea.png', import.meta.url));

const demo = (...args: string[]) => runTranspiled('demo', folder, args);

beforeAll(async () => {
  const jpeg = await sharp(cat).jpeg().toBuffer();
  writeFileSync(join(folder, 'cat.png'), cat);
  symlinkSync('cat.png', join(folder, 'link.png'));
  writeFileSync(join(folder, 'cut.png'), cat.subarray(0, cat.length / 2));
  writeFileSync(join(folder, 'cut.jpg'), jpeg.subarray(0, jpeg.length / 2));
  writeFileSync(join(folder, 'notes.jpg'), 'not an image');
  writeFileSync(join(folder, 'empty.jpg'), '');
});

test('the default photo gives a picture, its credit, the instruction set and every time', async () => {
  const { status, stdout, stderr } = runSource('demo', folder, ['--out', 'new/folder/demo.png']);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout).toContain('Photo: Stefan van der Walt (CC0), 451×300\n');
  const steps = [...stdout.matchAll(/^ {2}(.+?) +\d+\.\d ms$/gm)].map(([, name]) => name);
  expect(steps).toEqual([
    'conv2d + conv2dTranspose',
    'deformableConv2d',
    'roiPool',
    'roiAlign',
    'temporalShift',
  ]);
  expect(await sharp(join(folder, 'new/folder/demo.png')).metadata()).toMatchObject({
    format: 'png',
    width: 1452,
  });
  expect(stdout).toMatch(/^Backend: cpu-native, (?!undefined)\S+, \d+ threads?$/m);
});

test.each([
  ['dot.png', 1, 1, '1×1'],
  ['wide.png', 5000, 2, '5000×2, scaled down to 452×1'],
  ['tall <b> & "é" \u0007.png', 1, 4000, '1×4000, scaled down to 1×300'],
])('%j at %ix%i is drawn in the picture', async (name, width, height, size) => {
  await plain(width, height, 'rgb(0, 0, 255)').toFile(join(folder, name));
  const { status, stdout, stderr } = demo(name, '--out', 'odd.png');
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout).toContain(`Photo: ${name}, ${size}\n`);
  const picture = await sharp(readFileSync(join(folder, 'odd.png')))
    .raw()
    .toBuffer();
  expect(picture.includes(Buffer.from([0, 0, 255]))).toBe(true);
});

test.each([
  [['missing.jpg'], /missing\.jpg.*no such file/],
  [['.'], /cannot read .* directory/],
  [['cut.png'], /cannot read .*cut\.png as an image/],
  [['cut.jpg'], /cannot read .*cut\.jpg as an image/],
  [['notes.jpg'], /notes\.jpg.*unsupported image format/],
  [['empty.jpg'], /empty\.jpg.*is empty/],
  [['cat.png', 'cut.png'], /expected one photo, got 2/],
  [['--size=3'], /Unknown option '--size'/],
  [['--out', 'picture.jpg'], /must name a \.png file/],
  [['cat.png', '--out', 'cat.png'], /is the photo itself/],
  [['cat.png', '--out', 'link.png'], /is the photo itself/],
])('%j gives one line and exit code 1, and writes nothing', (args, message) => {
  const { status, stdout, stderr } = demo('--out', 'never.png', ...args);
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
  expect(stderr).toMatch(/^demo: .+\n$/);
  expect(stderr).toMatch(message);
  expect(existsSync(join(folder, 'never.png'))).toBe(false);
  expect(readFileSync(join(folder, 'cat.png')).equals(cat)).toBe(true);
});

test('markup in a label stays text', () => {
  const label = text('a<rect/>&amp;', 0, 0, { size: 10, colour: 'white' });
  expect(label).toMatch(/>a&#60;rect\/&#62;&#38;amp;<\/text>$/);
});

test.each(['W', 'i', '猫'])(
  'a long credit in %j fills the footer and stays out of its margin',
  async (letter) => {
    const png = await renderPicture({ subtitle: '', credit: letter.repeat(600), panels: [] });
    const { width, height } = await sharp(png).metadata();
    async function hasInk(left: number) {
      const strip = sharp(png).extract({ left, top: height - 30, width: 24, height: 30 });
      return new Set(await strip.greyscale().raw().toBuffer()).size > 1;
    }
    expect([await hasInk(width - 72), await hasInk(width - 24)]).toEqual([true, false]);
  },
);

test.each([
  ['a caption', { title: '', note: '', caption: 'W'.repeat(45) }, 1],
  ['a title and its note', { title: 'W'.repeat(16), note: 'W'.repeat(16), caption: '' }, 2],
])('wide letters in %s are made to fit', async (_, labels, pieces) => {
  const png = await renderPicture({ subtitle: '', credit: '', panels: [{ ...labels, rows: [] }] });
  const { data, info } = await sharp(png)
    .extract({ left: 0, top: 64, width: 1000, height: 378 })
    .greyscale()
    .raw()
    .toBuffer({ resolveWithObject: true });
  const inked = new Set(Array.from(data, (grey, i) => (grey === data[0] ? -1 : i % info.width)));
  const columns = Array.from({ length: info.width }, (_, x) => (inked.has(x) ? '#' : ' ')).join('');
  expect(columns.trimEnd().length).toBeGreaterThan(PANEL.width);
  expect(columns.trimEnd().length).toBeLessThanOrEqual(24 + PANEL.width + 2);
  expect(columns.trim().split(/ {12,}/)).toHaveLength(pieces);
});

test('a label loses only its middle, in whole letters, and only when it must', async () => {
  const style = { size: 14, colour: 'white' };
  expect(await shorten('cat.png', 300, style)).toBe('cat.png');
  const short = await shorten(`Photo: ${'e\u0301'.repeat(100)}.png`, 300, style);
  expect(short).toMatch(/^Photo: (e\u0301)+…(e\u0301)+\.png$/);
});
