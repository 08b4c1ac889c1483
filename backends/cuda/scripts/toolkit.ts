/** Finding the CUDA toolkit, which only a build needs. */
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Compiler } from '../../addon/scripts/compile.js';

export const PACKAGE = fileURLToPath(new URL('..', import.meta.url));
export const FATBIN = 'build/kernels.fatbin';

export interface Toolkit {
  readonly nvcc: Compiler;
  /** Lets a C++ compiler find `cuda.h`. */
  readonly includes: readonly string[];
}

/** The toolkit in `CUDA_HOME`; else that of the `nvcc` on the PATH, or in its usual place. */
export async function findToolkit(): Promise<Toolkit | undefined> {
  const home = process.env.CUDA_HOME;
  for (const command of home ? [join(home, 'bin', 'nvcc')] : ['nvcc', '/usr/local/cuda/bin/nvcc']) {
    const nvcc = await Compiler.find(PACKAGE, command);
    if (!nvcc) continue;
    // Each kind of installation has its headers elsewhere, and nvcc knows where.
    const { stderr } = spawnSync(command, ['--dryrun', '-E', 'any.cu'], { encoding: 'utf8' });
    const folders = /INCLUDES="-I([^"]+)"/.exec(stderr)?.slice(1) ?? [];
    return { nvcc, includes: folders.flatMap((folder) => ['-isystem', folder]) };
  }
  return undefined;
}
