/** What the C++ compiler builds: the host's code, around the kernels that nvcc has compiled. */
import { ADDON_HEADER, type Compiler, type Program } from '../../addon/scripts/compile.js';
import { FATBIN, type Toolkit } from './toolkit.js';

/** Its units have a folder of their own, since their header is precompiled with other flags than the addon's. */
export function hostProgram(compiler: Compiler, { includes }: Toolkit): Pick<Program, 'units' | 'linkFlags'> {
  return {
    units: compiler
      .sourcesIn('native/host')
      .map((unit) => ({ ...unit, folder: 'cuda', flags: includes, embeds: [FATBIN], header: ADDON_HEADER })),
    linkFlags: ['-ldl'],
  };
}
