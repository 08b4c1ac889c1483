import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { examplesIn, markdownFiles, promisedBy, WEBGPU_README } from './markdown.js';

const files = markdownFiles();

const examples = files
  .filter((path) => path !== WEBGPU_README)
  .flatMap((path) => examplesIn(path).map((example, index) => [path, index + 1, example] as const));

test.for(examples)('%s: example %i prints what it says', ([path, , example]) => {
  const promised = promisedBy(example);
  expect(promised).not.toBe('');

  // Plain Node, so that the example also works when pasted into a .mjs file. Only the tools are never compiled.
  const loader = path.startsWith('tools/') ? ['--import=tsx'] : [];
  const { status, stdout, stderr } = spawnSync(process.execPath, [...loader, '--input-type=module'], {
    input: example,
    cwd: new URL('..', import.meta.url),
    env: { ...process.env, FORCE_COLOR: '0' },
    encoding: 'utf8',
    timeout: 30_000,
  });
  expect({ status, stdout, stderr }).toEqual({ status: 0, stdout: promised, stderr: '' });
});

test("the README's first example exits without close()", () => {
  const [example] = examplesIn('README.md');
  expect(example).toContain('createDevice(');
  expect(example).not.toContain('close(');
});

test('every package that users import has an example in its README', () => {
  const readmes = files.filter((path) => /^(packages|backends)\/[^/]+\/README\.md$/.test(path));
  expect(readmes.filter((path) => examplesIn(path).length === 0)).toEqual([
    'backends/addon/README.md',
    'backends/cpu-kernels/README.md',
  ]);
});
