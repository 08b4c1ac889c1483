import { marked } from 'marked';
import { expect, test } from 'vitest';
import { external, floats, longs, model, node, TYPES } from '../../../packages/onnx/test/build.js';
import { openPlayground, ramp, rampFile } from './playground-page.js';
import { paint, pixelAt } from './support.js';

const FREE = ['batch', 3, 'height', 'width'];
const negative = paint(60, 48, (x, y) => pixelAt(ramp, x, y).map((level) => 255 - level));

/** Gives the photo's negative, its mean colour and its size. */
const inverter = model({
  inputs: { x: FREE },
  outputs: 'negative means size',
  initializers: { one: floats([1]) },
  nodes: [
    node('Sub', 'one x', 'negative'),
    node('GlobalAveragePool', 'x', 'means'),
    node('Shape', 'x', 'size'),
  ],
});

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

test('a model takes bytes with the channels last, or float16, and other inputs are filled in', async (context) => {
  const { page, texts, pick, images } = await openPlayground(context);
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
  expect(await page.isVisible('#size')).toBe(false);

  await pick({
    'half.onnx': model({
      inputs: { x: { type: TYPES.float16, shape: [3, 48, 60] } },
      nodes: [node('Relu', 'x', 'y')],
    }),
  });
  expect(await images('results')).toEqual([ramp, ramp]);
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

  // The last model's weights have the same name, and must not serve this one.
  await pick({ 'm.onnx': file });
  expect(await text('#missing li')).toBe('weights/m.onnx.data');
  expect(await page.isVisible('#results')).toBe(false);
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
  const { page, text, texts, pick, set, drop, isInSight } = await openPlayground(context);
  await pick({ 'inverter.onnx': inverter });
  for (const [name, bytes, reason] of [
    ['empty.onnx', '', 'empty'],
    ['cut.onnx', inverter.subarray(0, 40), 'truncated'],
    ['pointer.onnx', 'version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n', 'Git LFS'],
    ['page', '<!doctype html><html></html>', 'HTML'],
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
  await pick({ 'reshaper.onnx': reshaper });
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

test('the profile has both backends side by side, and a file’s names stay text in it and in its Markdown', async (context) => {
  const { page, settled, text, texts, pick, set, copy } = await openPlayground(context, { webgpu: true });
  const name = `<i>@a</i>|\`[b](c)\`\`**${'W'.repeat(60)}`;
  await pick({
    'ramp.png': rampFile,
    '<i>`m`.onnx': model({
      inputs: { [`${name}\n#in`]: [1, 3, 8, 8] },
      outputs: name,
      initializers: { w: floats([0.3, 0.6, 0.1], [1, 3, 1, 1]) },
      nodes: [node('Conv', `${name}\n#in w`, name)],
    }),
  });
  await page.click('#profile .start');
  await settled();
  expect(await texts('#profile th')).toEqual(['', 'webgpu (software)', 'wasm']);
  const cells = (title: string) =>
    texts(`#profile tr:has(td:first-child:has-text("${title}")) td:not(:first-child)`);
  expect(await cells('One run')).toEqual(Array(2).fill(expect.stringMatching(/^[\d.,]+ ms$/)));
  expect(await cells('conv2d')).toEqual(Array(2).fill(expect.stringMatching(/^[\d.,]+ ms\n1 step$/)));
  expect((await cells('Difference from wasm'))[0]).toMatch(/^(none|\d\.\de-[78])$/);
  expect(await text('#takes bdi')).toBe(`${name} #in`);
  expect(await page.locator('main i:not([data-corner])').count()).toBe(0);

  const tokens = [];
  marked.walkTokens(marked.lexer(await copy('profile')), (token) => void tokens.push(token));
  const kinds = ['codespan', 'heading', 'list', 'list_item', 'paragraph', 'space', 'strong', 'table', 'text'];
  expect([...new Set(tokens.map(({ type }) => type))].sort()).toEqual(kinds);
  const quoted = tokens.filter(({ type }) => type === 'codespan').map(({ text }) => text);
  expect(quoted.slice(0, 3)).toEqual([
    '<i>`m`.onnx',
    `${name} #in`,
    expect.stringMatching(/software adapter.*swiftshader/),
  ]);
  expect(
    tokens.filter(({ type, text }) => type === 'text' && /@a|WWW/.test(text) && !text.includes('`')),
  ).toEqual([]);
  await page.setViewportSize({ width: 320, height: 640 });
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);

  // WebGPU has no float64.
  await set({ backend: 'webgpu' });
  expect(await text('#results .note')).toContain('on webgpu');
  await pick({
    'double.onnx': model({
      inputs: { x: { type: TYPES.float64, shape: [2] } },
      nodes: [node('Add', 'x x', 'y')],
    }),
  });
  expect(await text('#results > .notice')).toMatch(/^This ran on wasm, since WebGPU failed: .*float64/);
  expect(await text('#profile .report')).toBe('');
  await page.click('#profile .start');
  await settled();
  expect(await text('#profile [role=alert]')).toMatch(/^It did not run on webgpu: .*float64/);
  expect(await cells('One run')).toEqual(['–', expect.stringMatching(/ ms$/)]);
});

test('the camera feeds the model until a frame is kept or a photo is chosen, and is then let go', async (context) => {
  const { page, settled, text, pick, set, images } = await openPlayground(context);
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

  await page.evaluate(() => {
    navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', 'NotAllowedError'));
  });
  await page.click('#camera');
  await page.waitForSelector('#message :text("Cannot use the camera: this page is not allowed")');
  expect(await text('#camera')).toBe('Use the camera');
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
