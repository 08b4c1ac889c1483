import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const SOURCE = fileURLToPath(new URL('../src', import.meta.url));

/** The lowest first. Entry points stand above them all. */
const FLOORS = ['values', 'expression', 'contract', 'operator', 'primitives', 'runtime', 'convolution'];

const files = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' }).filter((name) =>
  name.endsWith('.ts'),
);

function importsOf(file: string) {
  const found = readFileSync(join(SOURCE, file), 'utf8').matchAll(/from '(\..*)\.js'/g);
  return [...found].map(([, path]) => join(dirname(file), `${path}.ts`));
}

function floorOf(file: string) {
  const isEntry = file.endsWith('index.ts') || dirname(file) === '.';
  return isEntry ? FLOORS.length : FLOORS.indexOf(file.split(/[\\/]/)[0]);
}

test('no file imports from a higher floor', () => {
  expect(files.filter((file) => floorOf(file) < 0)).toEqual([]);
  const upward = files.flatMap((file) =>
    importsOf(file).flatMap((other) => (floorOf(other) > floorOf(file) ? `${file} -> ${other}` : [])),
  );
  expect(upward).toEqual([]);
});

test('no files import one another in a circle, even for types', () => {
  const left = new Map(files.map((file) => [file, importsOf(file)]));
  for (let before = 0; before !== left.size; ) {
    before = left.size;
    for (const [file, imports] of left) if (!imports.some((other) => left.has(other))) left.delete(file);
  }
  expect([...left.keys()]).toEqual([]);
});
