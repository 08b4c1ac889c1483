import { expect, test } from 'vitest';
import { fillRegion, replaceRows } from '../src/docs/regions.js';

const region = (name: string, text: string) => `<!-- bench:${name} -->\n\n${text}\n\n<!-- /bench -->\n`;

test('filling a region leaves the rest of the page alone', () => {
  const page = (middle: string) =>
    `${region('a', 'one')}words\n${region('b', middle)}${region('c', 'three')}`;
  expect(fillRegion(page('old'), 'b', 'new $&\n')).toBe(page('new $&'));
});

test('a page without the region is an error', () => {
  expect(() => fillRegion(region('a', ''), 'b', '')).toThrow('no <!-- bench:b -->');
});

test('a row is found by its first two cells', () => {
  const page = (last: string) => `| a   | x | 1 |\n${last}\n`;
  expect(replaceRows(page('| a | y  | 2 |'), [['a', 'y', '3']])).toBe(page('| a | y | 3 |'));
  expect(() => replaceRows(page(''), [['b', 'x', '3']])).toThrow('no row for b beside x');
});
