/** An old glibc, and a C++ library built for it, which this machine's compilers use in place of their own. */
import { join } from 'node:path';
import { execa } from 'execa';
import { fromConda } from './conda.js';

/** That of Node 20's own binaries. */
export const GLIBC_FLOOR = '2.28';
const LIBSTDCXX = '13.4.0';

export const MACHINES = {
  x64: { machine: 'x86_64', conda: 'linux-64' },
  arm64: { machine: 'aarch64', conda: 'linux-aarch64' },
} as const;
export type Cpu = keyof typeof MACHINES;

export async function oldLibraries(cpu: Cpu): Promise<{ sysroot: string; cxx: string; triple: string }> {
  const { machine, conda } = MACHINES[cpu];
  const prefix = await fromConda([
    `sysroot_${conda}=${GLIBC_FLOOR}`,
    `libstdcxx-devel_${conda}=${LIBSTDCXX}`,
  ]);
  const triple = `${machine}-conda-linux-gnu`;
  return {
    sysroot: join(prefix, triple, 'sysroot'),
    cxx: join(prefix, 'lib/gcc', triple, LIBSTDCXX),
    triple,
  };
}

/** For compiling and for linking. A cross compiler has its own glibc on its paths, whatever `--sysroot` says. */
export async function sysrootFlags(cpu: Cpu, compiler: string): Promise<string[]> {
  const { sysroot, cxx, triple } = await oldLibraries(cpu);
  const { stdout: builtIn } = await execa(compiler, ['-print-file-name=include']);
  const headers = [
    join(cxx, 'include/c++'),
    join(cxx, 'include/c++', triple),
    builtIn,
    join(sysroot, 'usr/include'),
  ];
  return [
    ...[`--sysroot=${sysroot}`, '-nostdinc', ...headers.flatMap((folder) => ['-isystem', folder])],
    ...[`-L${cxx}`, `-L${sysroot}/usr/lib64`, `-B${sysroot}/usr/lib64`],
  ];
}
