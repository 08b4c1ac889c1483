import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

test("the README's first example prints what it says, and exits without close()", () => {
  const readme = readFileSync(new URL('../../../README.md', import.meta.url), 'utf8');
  const example = /^```(?:ts|js)\n(.*?)^```/ms.exec(readme)?.[1] ?? '';
  const promised = [...example.matchAll(/\/\/ → (.*\n)/g)].map(([, line]) => line).join('');
  expect(promised).not.toBe('');
  expect(example).not.toContain('close(');

  // Plain Node, so the example also works when pasted into a .mjs file. Imports resolve from this package.
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--input-type=module'], {
    input: example,
    cwd: fileURLToPath(new URL('..', import.meta.url)),
    env: { ...process.env, FORCE_COLOR: '0' },
    encoding: 'utf8',
    timeout: 30_000,
  });
  expect({ status, stdout, stderr }).toEqual({ status: 0, stdout: promised, stderr: '' });
});
