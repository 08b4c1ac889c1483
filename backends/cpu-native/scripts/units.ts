/** What is compiled: the runtime once, and the kernels once for each instruction set. */
import { fileURLToPath } from 'node:url';
import { type Compiler, KERNEL_HEADER, type Unit } from '../../addon/scripts/compile.js';

export const PACKAGE = fileURLToPath(new URL('..', import.meta.url));

const AVX2 = ['-mavx2', '-mfma', '-mf16c'];

/** The baseline comes first: of a function that several objects define, the linker keeps the first copy. */
const INSTRUCTION_SETS: Readonly<Record<string, Readonly<Record<string, readonly string[]>>>> = {
  x64: { sse2: [], avx2: AVX2, avx512: [...AVX2, '-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl'] },
  arm64: { neon: [] },
};

/** `architecture` is as `process.arch` names it. */
export function instructionSetsOf(architecture: string): string[] {
  const sets = INSTRUCTION_SETS[architecture];
  if (!sets) throw new Error(`cpu-native runs on x64 and arm64, and this is ${architecture}`);
  return Object.keys(sets);
}

/** The one that this machine would choose. */
export async function bestInstructionSet(compiler: Compiler): Promise<string> {
  const names = instructionSetsOf(process.arch);
  if (names.length === 1) return names[0];
  const macros = await compiler.predefinedMacros(['-march=native']);
  const isSupported = (flag: string): boolean => macros.has(`__${flag.slice('-m'.length).toUpperCase()}__`);
  return names.filter((name) => INSTRUCTION_SETS[process.arch][name].every(isSupported)).slice(-1)[0];
}

export function unitsFor(
  compiler: Compiler,
  architecture: string,
  wanted: readonly string[] = instructionSetsOf(architecture),
): Unit[] {
  const names = instructionSetsOf(architecture).filter((name) => wanted.includes(name));
  // GCC's first scheduling pass makes the NEON microkernel spill.
  const tuning = architecture === 'arm64' && !compiler.isClang ? ['-fno-schedule-insns'] : [];
  const kernels = names.flatMap((name) =>
    compiler.sourcesIn('../cpu-kernels').map(({ source }) => ({
      source,
      folder: name,
      header: KERNEL_HEADER,
      flags: [
        ...INSTRUCTION_SETS[architecture][name],
        ...tuning,
        '-fno-exceptions',
        // Left alone, a compiler reads two fresh scalars as one vector, which waits for every earlier store.
        '-fno-tree-slp-vectorize',
        '-DNDEBUG',
        `-DVISIONOPS_ISA=${name}`,
      ],
    })),
  );
  const built = names.map((name) => `-DVISIONOPS_HAS_${name.toUpperCase()}`);
  const runtime = compiler
    .sourcesIn('native/runtime')
    .map(({ source }) => ({ source, flags: source.endsWith('instruction_sets.cc') ? built : [] }));
  return [...runtime, ...kernels];
}
