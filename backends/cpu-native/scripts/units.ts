/** What is compiled: the runtime once, and the kernels once for each instruction set. */
import { fileURLToPath } from 'node:url';
import type { Compiler, Unit } from '../../addon/scripts/compile.js';

export const PACKAGE = fileURLToPath(new URL('..', import.meta.url));

const AVX2 = ['-mavx2', '-mfma', '-mf16c'];

/** The baseline comes first: of a function that several objects define, the linker keeps the first copy. */
const INSTRUCTION_SETS: Readonly<Record<string, Readonly<Record<string, readonly string[]>>>> = {
  x64: { sse2: [], avx2: AVX2, avx512: [...AVX2, '-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl'] },
  arm64: { neon: [] },
};

/** `architecture` is as `process.arch` names it. */
export function unitsFor(compiler: Compiler, architecture: string): Unit[] {
  const instructionSets = INSTRUCTION_SETS[architecture];
  if (!instructionSets) throw new Error(`cpu-native runs on x64 and arm64, and this is ${architecture}`);
  // GCC's first scheduling pass makes the NEON microkernel spill.
  const tuning =
    architecture === 'arm64' && !compiler.version.includes('clang') ? ['-fno-schedule-insns'] : [];
  const kernels = Object.entries(instructionSets).flatMap(([name, flags]) =>
    compiler.sourcesIn('native/kernels').map(({ source }) => ({
      source,
      folder: name,
      flags: [...flags, ...tuning, '-fno-exceptions', `-DVISIONOPS_ISA=${name}`],
    })),
  );
  return [...compiler.sourcesIn('native/runtime'), ...kernels];
}
