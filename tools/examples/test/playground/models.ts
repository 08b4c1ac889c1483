import { expect, test } from 'vitest';
import { external, longs, model, node, TYPES } from '../../../../packages/onnx/test/build.js';
import { paint, pixelAt } from '../support.js';
import { FREE, inverter } from './inverter.js';
import { openPlayground, ramp, rampFile } from './page.js';

const negative = paint(60, 48, (x, y) => pixelAt(ramp, x, y).map((level) => 255 - level));

test('a model with free sizes shows what it takes and gives, and draws what is an image', async (context) => {
  const { page, settled, text, texts, pick, set, images, isInSight } = await openPlayground(context, {
    view: 'operators',
  });
  await page.setViewportSize({ width: 360, height: 640 });
  await pick({
    'ramp.png': rampFile,
    'inverter.onnx': inverter,
    'colours.txt': '\ufeffred\r\ngreen\r\nblue\r\n',
  });
  expect(await isInSight('#results h2')).toBe(true);
  expect(await text('#takes')).toBe('x\nfloat32 [?, 3, ?, ?]');
  expect(await texts('#gives bdi')).toEqual(['negative', 'means', 'size']);
  expect(await text('#results .note')).toMatch(/^[\d.,]+ ms on wasm/);
  expect(await text('#results .values')).toBe('1, 3, 64, 64');

  await set({ width: 60, height: 48 });
  expect(await images('results')).toEqual([ramp, negative]);
  expect(await texts('#results .scores li')).toEqual(['red\n0.4627', 'green\n0.3686', 'blue\n0.1569']);

  await page.selectOption('.tile:nth-child(2) select', 'Channel 1');
  const [, green] = await images('results');
  expect([pixelAt(green, 9, 0), pixelAt(green, 9, 47)]).toEqual([
    [252, 252, 180],
    [8, 6, 30],
  ]);

  await set({ range: 'bytes', order: 'BGR', fit: 'letterbox', height: 96 });
  const [padded] = await images('results');
  expect([pixelAt(padded, 9, 0), pixelAt(padded, 9, 24 + 5)]).toEqual([[114, 114, 114], pixelAt(ramp, 9, 5)]);
  expect(await text('#results .scores li:last-child')).toBe(`red\n${(114 + 40) / 2}`);

  await pick({ 'short.txt': 'cat\ndog' });
  expect(await text('.tile .notice')).toBe('Not named: the list of classes has 2 lines.');

  await set({ width: 0 });
  expect(await text('#results .values')).toBe('1, 3, 96, 60');
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);

  await page.click('#close');
  await settled();
  expect([await page.isVisible('#invitation'), await text('#tensors')]).toEqual([true, '0']);
});

test('a model takes bytes with the channels last, float16 or grey, and other inputs are filled in', async (context) => {
  const { text, texts, pick, images } = await openPlayground(context);
  const controls = async () => (await texts('#preparation > :visible')).map((words) => words.split(/\s/)[0]);
  await pick({
    'ramp.png': rampFile,
    bytes: model({
      inputs: { x: { type: TYPES.uint8, shape: [1, 48, 60, 3] }, count: { type: TYPES.int64, shape: [2] } },
      outputs: 'planes large',
      initializers: { offset: longs([2n ** 60n]) },
      nodes: [node('Transpose', 'x', 'planes', { perm: [0, 3, 1, 2] }), node('Add', 'count offset', 'large')],
    }),
  });
  expect(await images('results')).toEqual([ramp, ramp]);
  expect(await texts('#results .tag')).toEqual(['in: the photo', 'in: ones', 'out', 'out']);
  expect(await texts('#results .values')).toEqual(['1, 1', '1152921504606846977, 1152921504606846977']);
  expect(await controls()).toEqual(['Prepare', 'Order', 'Fit']);

  await pick({
    'again.png': rampFile,
    'names.txt': 'a',
    'half.onnx': model({
      inputs: { x: { type: TYPES.float16, shape: [3, 48, 60] } },
      nodes: [node('Relu', 'x', 'y')],
    }),
  });
  expect(await images('results')).toEqual([ramp, ramp]);
  // So it has run once, and not again for the files that came with it.
  expect(await text('#results .note')).toContain('with compiling');

  await pick({
    'grey.onnx': model({
      inputs: { x: [1, 1, 48, 60] },
      outputs: 'y classes',
      nodes: [
        node('Relu', 'x', 'y'),
        node('Round', 'x', 'r'),
        node('Cast', 'r', 'classes', { to: TYPES.int64 }),
      ],
    }),
  });
  const [given, grey, classes] = await images('results');
  // 0.299 of 40, 0.587 of 80 and 0.114 of 40.
  expect([pixelAt(given, 10, 20), grey]).toEqual([[63, 63, 63], given]);
  expect([pixelAt(classes, 0, 0), pixelAt(classes, 59, 47)]).toEqual([
    [0, 0, 0],
    [76, 128, 245],
  ]);
  expect(await controls()).toEqual(['Prepare', 'Levels', 'Fit']);
});

test('weights in a second file may come with the model, before it or after it', async (context) => {
  const { page, text, pick } = await openPlayground(context);
  const file = model({
    inputs: { x: { type: TYPES.int32, shape: [1] } },
    initializers: { w: external('w', [1], { location: 'weights/m.onnx.data' }) },
    nodes: [node('Cast', 'x', 'one', { to: TYPES.float32 }), node('Mul', 'one w', 'y')],
  });
  const weights = (value: number) => ({ 'm.onnx.data': new Uint8Array(Float32Array.of(value).buffer) });
  const result = () => text('.tile:last-child .values');

  await pick({ ...weights(2), 'm.onnx': file });
  expect(await result()).toBe('2');
  expect(await text('#preparation')).toBe('No input has the shape of an image, so the photo is not used.');

  // The last model's weights have the same name, and must not serve this one.
  await pick({ 'm.onnx': file });
  expect(await text('#missing li')).toBe('weights/m.onnx.data');
  expect(await page.isVisible('#results')).toBe(false);
  await pick({ 'm.onnx (1).data': new Uint8Array(4) });
  expect(await text('#message p')).toContain('needs “weights/m.onnx.data”, not “m.onnx (1).data”');
  await pick({ 'm.onnx.data': new Uint8Array(2) });
  expect(await text('#results [role=alert]')).toContain('is truncated');
  await pick(weights(3));
  expect(await result()).toBe('3');

  await pick(weights(4));
  expect(await text('#message p')).toContain('Add its .onnx file');
  await pick({ 'm.onnx': file });
  expect([await result(), await page.isVisible('#message p')]).toEqual(['4', false]);
});

test('a bad file leaves the open model as it is, and all that a model lacks is listed', async (context) => {
  const { page, settled, holdWorker, text, texts, pick, set, drop, isInSight } =
    await openPlayground(context);
  await pick({ 'inverter.onnx': inverter });
  const twins = model({
    inputs: {},
    initializers: {
      a: external('a', [1], { location: 'a/w.bin' }),
      b: external('b', [1], { location: 'b/w.bin' }),
    },
    nodes: [node('Add', 'a b', 'y')],
  });
  for (const [name, bytes, reason] of [
    ['twins.onnx', twins, 'two files named “w.bin”'],
    ['empty.onnx', '', 'empty'],
    ['cut.onnx', inverter.subarray(0, 40), 'truncated'],
    ['pointer.onnx', 'version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n', 'Git LFS'],
    ['page', '<!doctype html><html></html>', 'HTML.*This page takes an ONNX model'],
  ] as const) {
    await pick({ [name]: bytes });
    expect(await text('#message p')).toMatch(new RegExp(`^Cannot read “${name}” as a model: .*${reason}`));
    expect(await text('#model h2')).toBe('inverter.onnx');
  }

  const reshaper = model({
    inputs: { x: FREE },
    initializers: { to: longs([48]) },
    nodes: [node('Reshape', 'x to', 'y')],
  });
  // The second drop comes while the first is still being read, and must not hide its error.
  const release = await holdWorker();
  for (const [name, bytes] of Object.entries({ 'bad.onnx': [], 'reshaper.onnx': reshaper }))
    await page.setInputFiles('#picker', { name, buffer: Buffer.from(bytes), mimeType: 'text/plain' });
  await release();
  await settled();
  expect(await text('#message p')).toContain('Cannot read “bad.onnx”');
  await page.click('#message button');
  expect(await text('#results [role=alert]')).toMatch(/Reshape.*may need another width or height/);
  await set({ width: 4, height: 4 });
  expect(await page.isVisible('#results [role=alert]')).toBe(false);
  await set({ height: 5 });
  expect(await page.isVisible('#results .tiles')).toBe(false);

  await page.setViewportSize({ width: 320, height: 480 });
  await page.locator('footer').scrollIntoViewIfNeeded();
  await drop(
    'odd.onnx',
    model({ inputs: { x: [2, 2] }, nodes: [node('Det', 'x', 'a'), node('my::<b>Op</b>', 'a', 'y')] }),
  );
  expect(await texts('#unsupported li')).toEqual([
    expect.stringContaining('Det'),
    expect.stringContaining('my::<b>Op</b>'),
  ]);
  expect([await isInSight('#unsupported ul'), await page.isVisible('#profile')]).toEqual([true, false]);
});

test('the built-in models read the sample, also after a download that failed', async (context) => {
  const { page, settled, block, text, texts, copy, images } = await openPlayground(context);
  await block('**/*rec_infer*');
  await page.click('nav >> text=Read text');
  await page.waitForSelector('#text :text("The models did not load")');
  await page.context().unrouteAll();

  await page.click('nav >> text=Model');
  await page.click('#sample-model');
  await settled();
  const [, map] = await images('results');
  // On the first line, and beside the sign.
  expect([pixelAt(map, 220, 97)[0] > 240, pixelAt(map, 20, 350)]).toEqual([true, [8, 6, 30]]);

  await page.click('nav >> text=Read text');
  await page.waitForSelector('#text li');
  const lines = await texts('#text li bdi');
  expect(lines.toSorted()).toEqual([
    'Corner Bakery',
    'Entrance',
    'Fresh today',
    'Open daily from 7:30',
    'Rye loaf 4.20',
  ]);
  expect(await text('#text .note')).toMatch(/^5 lines, [\d.,]+ ms on wasm$/);
  expect(await copy('text')).toBe(lines.join('\n'));
});
