/** What the C++ compiler builds: the host's code, around the kernels that nvcc has compiled. */
import type { Compiler, Program } from '../../addon/scripts/compile.js';
import { FATBIN, type Toolkit } from './toolkit.js';

export function hostProgram(compiler: Compiler, { includes }: Toolkit): Pick<Program, 'units' | 'linkFlags'> {
  return {
    units: compiler.sourcesIn('native/host').map((unit) => ({ ...unit, flags: includes, embeds: [FATBIN] })),
    linkFlags: ['-ldl'],
  };
}
