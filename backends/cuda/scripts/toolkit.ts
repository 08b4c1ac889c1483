/** Finding the CUDA toolkit, which only a build needs. */
import { spawnSync } from 'node:child_process';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Compiler } from '../../addon/scripts/compile.js';

export const PACKAGE = fileURLToPath(new URL('..', import.meta.url));
export const FATBIN = 'build/kernels.fatbin';

/**
 * The toolkit of CI and of the published binary. Code runs on every driver of its toolkit's major version, so the
 * last of CUDA 12 serves drivers from 525 on, and it knows Blackwell.
 */
export const PINNED_VERSION = '12.9';
/** Where `.ci/run` and `npm run pack` install it. */
export const PINNED_HOME: string = join(PACKAGE, `../../.cache/cuda-${PINNED_VERSION}`);

export interface Toolkit {
  readonly nvcc: Compiler;
  /** Such as `12.9`. */
  readonly version: string;
  /** The compute capabilities that it compiles for, times ten. */
  readonly architectures: readonly number[];
  /** Lets a C++ compiler find `cuda.h`. */
  readonly includes: readonly string[];
}

async function toolkitOf(command: string): Promise<Toolkit | undefined> {
  const nvcc = await Compiler.find(PACKAGE, command);
  if (!nvcc) return undefined;
  const ask = (...args: string[]): string => {
    const { stdout, stderr } = spawnSync(command, args, { encoding: 'utf8' });
    return stdout + stderr;
  };
  // Each kind of installation has its headers elsewhere, and nvcc knows where.
  const folders = /INCLUDES="-I([^"]+)"/.exec(ask('--dryrun', '-E', 'any.cu'))?.slice(1) ?? [];
  return {
    nvcc,
    version: /release (\d+\.\d+)/.exec(nvcc.version)?.[1] ?? 'unknown',
    architectures: (ask('--list-gpu-code').match(/(?<=sm_)\d+/g) ?? []).map(Number),
    includes: folders.flatMap((folder) => ['-isystem', folder]),
  };
}

/** The toolkit in `home`; else a checkout's pinned one, that of the `nvcc` on the PATH, or the one in its usual place. */
export async function findToolkit(home = process.env.CUDA_HOME): Promise<Toolkit | undefined> {
  const nvccIn = (folder: string): string => join(folder, 'bin', 'nvcc');
  // A package's source is built in a temporary folder, and what lies above that is anybody's.
  const pinned = basename(dirname(PACKAGE)) === 'backends' ? [nvccIn(PINNED_HOME)] : [];
  for (const command of home ? [nvccIn(home)] : [...pinned, 'nvcc', nvccIn('/usr/local/cuda')]) {
    const toolkit = await toolkitOf(command);
    if (toolkit) return toolkit;
  }
  return undefined;
}
