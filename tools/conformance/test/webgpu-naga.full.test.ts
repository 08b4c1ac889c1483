/** Firefox and Deno compile WGSL with naga, which refuses some of what Dawn's Tint takes. */
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { WITHOUT_WINOGRAD } from '../../../backends/webgpu/test/conformance.js';
import { unavailable } from '../../../backends/webgpu/test/support.js';

const RUN = fileURLToPath(new URL('../src/run.ts', import.meta.url));
const DENO = ['run', '--allow-all', '--node-modules-dir=manual', '--no-lock', '--sloppy-imports'];
// Other generated cases than Dawn's, and the dtype that the two compilers differ on.
const SAMPLING = ['--runs=0.02', '--seed=3', '--variant=float16,NHWC', `--match=${WITHOUT_WINOGRAD.source}`];

test('webgpu passes the checks in Deno', { timeout: 900_000 }, async ({ skip, signal }) => {
  if (unavailable) skip(unavailable);
  const args = [...DENO, RUN, '--backend=webgpu', '--cache', ...SAMPLING];
  const { stdout } = await promisify(execFile)('deno', args, { signal }).catch((error) => {
    if (error.code !== 'ENOENT' || process.env.CI === 'true') throw error;
    return skip("deno is not on the PATH; it is conda-forge's package deno");
  });
  expect(stdout).toMatch(/webgpu: [1-9]\d{2,} passed, 0 failed/);
});
