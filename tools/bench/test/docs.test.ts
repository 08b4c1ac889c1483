import { expect, test } from 'vitest';
import { fillRegion } from '../src/docs/regions.js';

const region = (name: string, text: string) => `<!-- bench:${name} -->\n\n${text}\n\n<!-- /bench -->\n`;

test('filling a region leaves the rest of the page alone', () => {
  const page = (middle: string) =>
    `${region('a', 'one')}words\n${region('b', middle)}${region('c', 'three')}`;
  expect(fillRegion(page('old'), 'b', 'new $&\n')).toBe(page('new $&'));
});

test('a page without the region is an error', () => {
  expect(() => fillRegion(region('a', ''), 'b', '')).toThrow('no <!-- bench:b -->');
});
