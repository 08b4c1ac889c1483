import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const ROOT = new URL('../../../', import.meta.url);

function examplesIn(path: string): string[] {
  const readme = readFileSync(new URL(path, ROOT), 'utf8');
  return [...readme.matchAll(/^```(?:ts|js)\n(.*?)^```/gms)].map(([, code]) => code);
}

function expectPromisedOutput(example: string): void {
  const promised = [...example.matchAll(/\/\/ → (.*\n)/g)].map(([, line]) => line).join('');
  expect(promised).not.toBe('');

  // Plain Node, so the example also works when pasted into a .mjs file. Imports resolve from this package.
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--input-type=module'], {
    input: example,
    cwd: fileURLToPath(new URL('..', import.meta.url)),
    env: { ...process.env, FORCE_COLOR: '0' },
    encoding: 'utf8',
    timeout: 30_000,
  });
  expect({ status, stdout, stderr }).toEqual({ status: 0, stdout: promised, stderr: '' });
}

test("the README's first example prints what it says, and exits without close()", () => {
  const [example = ''] = examplesIn('README.md');
  expect(example).not.toContain('close(');
  expectPromisedOutput(example);
});

const packages = readdirSync(new URL('packages', ROOT), { withFileTypes: true }).filter((entry) =>
  entry.isDirectory(),
);

test.each(packages.map(({ name }) => name))("every example in %s's README prints what it says", (name) => {
  const examples = examplesIn(`packages/${name}/README.md`);
  expect(examples).not.toEqual([]);
  for (const example of examples) expectPromisedOutput(example);
});

test('every example in docs/gradients.md prints what it says', () => {
  const examples = examplesIn('docs/gradients.md');
  expect(examples).not.toEqual([]);
  for (const example of examples) expectPromisedOutput(example);
});
