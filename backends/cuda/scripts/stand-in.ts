/** Builds the tests' stand-in for NVIDIA's driver. See test/stand-in/README.md. */
import { join } from 'node:path';
import { Compiler } from '../../addon/scripts/compile.js';
import { PACKAGE, type Toolkit } from './toolkit.js';

const FLAGS = {
  plain: [],
  sanitized: ['-O1', '-g1', '-fsanitize=address,undefined', '-fno-sanitize-recover=all'],
} as const;

/** Gives the folder for `LD_LIBRARY_PATH`. */
export async function buildStandIn({ includes }: Toolkit, kind: keyof typeof FLAGS): Promise<string> {
  const compiler = await Compiler.cxx(PACKAGE);
  const folder = `build/stand-in/${kind}`;
  await compiler.build({
    units: compiler.sourcesIn('test/stand-in'),
    // Like nvcc's, these kernels read a vector of floats where single floats were written.
    flags: [...includes, '-fno-strict-aliasing', ...FLAGS[kind]],
    linkFlags: ['-shared'],
    objects: folder,
    output: `${folder}/libcuda.so.1`,
  });
  return join(PACKAGE, folder);
}
