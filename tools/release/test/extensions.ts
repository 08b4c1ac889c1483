/** The example extensions, used as their authors would: outside the checkout, with only tarballs of visionops. */
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT, write } from '../src/workspace.js';
import { emptyFolder, run, tarball } from './support.js';

const OPERATORS = ['conv2d', 'conv2d-transpose', 'deformable-conv', 'roi-pooling', 'temporal-shift'];

/** Declared by tarballs.full.test.ts, so that they share its packing. */
export function describeExtensions(packed: string) {
  async function passing(example: string, ids: string[]) {
    const project = emptyFolder(example);
    cpSync(join(ROOT, 'tools/examples/extensions', example), project, { recursive: true });
    const tarballs = ids.map((id) => tarball(packed, id));
    await run(project, 'npm', ['install', '--no-save', '--prefer-offline', '--no-audit', ...tarballs]);
    // It also refuses a version outside the ranges that the example declares.
    await run(project, 'npm', ['ls']);
    const { stdout } = await run(project, 'npm', ['test']);
    return { project, passed: Number(/ pass (\d+)/.exec(stdout)?.[1]) };
  }

  describe('a third party', () => {
    test('adds an operator that is made of primitives', async () => {
      expect((await passing('blur-pool', ['core', 'conv2d', 'autograd'])).passed).toBe(5);
    });

    test('registers kernels that pass the conformance suite, and fail it once they are wrong', async () => {
      const { project, passed } = await passing('block-shift', ['core', ...OPERATORS, 'conformance']);
      expect(passed).toBeGreaterThan(10);

      const kernels = join(project, 'dist/src/index.js');
      write(kernels, readFileSync(kernels, 'utf8').replace('to.fill(0,', 'to.fill(1,'));
      const golden = ['--test-name-pattern=golden values', 'dist/test/block-shift.test.js'];
      await expect(run(project, process.execPath, golden)).rejects.toThrow(
        /temporalShift's y.* is 1, expected 0/,
      );
    });
  });
}
