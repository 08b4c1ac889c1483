import { marked } from 'marked';
import { expect, test } from 'vitest';
import { floats, model, node, TYPES } from '../../../../packages/onnx/test/build.js';
import { openPlayground, rampFile } from './page.js';

const OPERATORS = 'conv2d conv2dTranspose deformableConv2d roiPool roiAlign temporalShift'.split(' ');

test('the benchmark keeps the focus, shows its progress in sight, and copies itself with the adapter', async (context) => {
  const { page, settled, text, texts, copy, isInSight } = await openPlayground(context, {
    view: 'benchmark',
    webgpu: true,
  });
  await page.setViewportSize({ width: 320, height: 480 });
  // The footer's note on readback is not true of these times.
  expect(await text('footer')).toBe('Tensors alive: 0');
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

  await page.evaluate(() => {
    navigator.clipboard.writeText = () => Promise.reject(new Error('not allowed'));
  });
  await page.click('#benchmark .copy');
  expect(await page.locator('#benchmark textarea:focus').inputValue()).toBe(markdown);

  await page.locator('#benchmark .start').pressSequentially('  ');
  await settled();
  expect([await text('#benchmark [role=status]'), await text('#tensors')]).toEqual(['Stopped.', '0']);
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
  expect(await text('#profile tbody tr:first-child small')).toBe('of [1, 3, 8, 8], with readback');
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
