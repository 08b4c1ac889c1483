/** Firefox and Deno compile WGSL with naga, which refuses some of what Dawn's Tint takes. */
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { WITHOUT_WINOGRAD } from '../../../backends/webgpu/test/conformance.js';
import { unavailable } from '../../../backends/webgpu/test/support.js';

const RUN = fileURLToPath(new URL('../src/run.ts', import.meta.url));
const DENO = ['run', '--allow-all', '--node-modules-dir=manual', '--no-lock', '--sloppy-imports'];
// Every second check, with other generated cases than Dawn's, in the dtype that the two compilers differ on.
const SAMPLING = [
  '--runs=0.02',
  '--seed=3',
  '--shard=1/2',
  '--variant=float16,NHWC',
  `--match=${WITHOUT_WINOGRAD.source}`,
];

// The stated cases, and drawn ones of the primitives that those use little.
const LAYERS = [
  '--suite=layers',
  '--match=golden values: (?!.*drawn)|golden values: (matmul|cumsum|gridSample|scatter|nms|transpose|conv2d):',
];

test.for([
  ['operators', SAMPLING],
  ['layers', LAYERS],
] as const)(
  "webgpu passes the %s' checks in Deno",
  { timeout: 900_000 },
  async ([, flags], { skip, signal }) => {
    if (unavailable) skip(unavailable);
    const args = [...DENO, RUN, '--backend=webgpu', '--cache', ...flags];
    const { stdout } = await promisify(execFile)('deno', args, { signal }).catch((error) => {
      if (error.code !== 'ENOENT' || process.env.CI === 'true') throw error;
      return skip("deno is not on the PATH; it is conda-forge's package deno");
    });
    expect(stdout).toMatch(/webgpu: [1-9]\d{2,} passed, 0 failed/);
  },
);
