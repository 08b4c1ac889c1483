/** Compiles the runtime once and the kernels once for each instruction set. Only what changed is compiled again. */
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const PACKAGE = fileURLToPath(new URL('..', import.meta.url));

const AVX2 = ['-mavx2', '-mfma', '-mf16c'];

/** The baseline comes first: of a function that several objects define, the linker keeps the first copy. */
const INSTRUCTION_SETS: Readonly<Record<string, Readonly<Record<string, readonly string[]>>>> = {
  x64: { sse2: [], avx2: AVX2, avx512: [...AVX2, '-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl'] },
  arm64: { neon: [] },
};

// Contraction is off because box arithmetic must round after every operation.
const FLAGS = [
  '-std=c++20',
  '-O2',
  '-ffp-contract=off',
  '-fno-math-errno',
  '-fPIC',
  '-fvisibility=hidden',
  '-pthread',
];
const WARNINGS = ['-Wall', '-Wextra', ...(process.env.CI === 'true' ? ['-Werror'] : [])];

export interface Build {
  readonly compiler: string;
  /** As `process.arch` names it. */
  readonly architecture: string;
  /** The program's own source, and the flags for that. Paths are relative to the package. */
  readonly main: string;
  readonly mainFlags: readonly string[];
  readonly linkFlags: readonly string[];
  readonly output: string;
}

interface Unit {
  readonly source: string;
  readonly object: string;
  readonly flags: readonly string[];
}

async function run(command: string, args: readonly string[]): Promise<string> {
  const { stdout, stderr } = await promisify(execFile)(command, args, { cwd: PACKAGE, maxBuffer: 1 << 26 });
  process.stderr.write(stderr);
  return stdout;
}

function sourcesIn(folder: string): string[] {
  return readdirSync(join(PACKAGE, folder)).flatMap((name) =>
    name.endsWith('.cc') ? [join(folder, name)] : [],
  );
}

function isNewer(file: string, sources: readonly string[]): boolean {
  const modified = (path: string): number =>
    statSync(join(PACKAGE, path), { throwIfNoEntry: false })?.mtimeMs ?? Number.NaN;
  return sources.every((source) => modified(source) < modified(file));
}

async function compile(compiler: string, version: string, { source, object, flags }: Unit): Promise<void> {
  const args = [...flags, '-MMD', '-c', source, '-o', object];
  const [recipeFile, dependencyFile] = ['.recipe', '.d'].map((ending) =>
    join(PACKAGE, object.replace(/\.o$/, ending)),
  );
  const recipe = `${version}${args.join(' ')}`;
  if (existsSync(recipeFile) && readFileSync(recipeFile, 'utf8') === recipe) {
    if (isNewer(object, readFileSync(dependencyFile, 'utf8').match(/\S+\.(cc|h)\b/g) ?? [])) return;
  }
  mkdirSync(dirname(recipeFile), { recursive: true });
  rmSync(recipeFile, { force: true });
  await run(compiler, [...WARNINGS, ...args]);
  writeFileSync(recipeFile, recipe);
}

export async function build({
  compiler,
  architecture,
  main,
  mainFlags,
  linkFlags,
  output,
}: Build): Promise<void> {
  const instructionSets = INSTRUCTION_SETS[architecture];
  if (!instructionSets) throw new Error(`cpu-native runs on x64 and arm64, and this is ${architecture}`);
  const version = await run(compiler, ['--version']).catch(() => {
    throw new Error(
      `cpu-native needs a C++20 compiler, and '${compiler}' did not start. Install g++ or clang, or set CXX`,
    );
  });
  // GCC's first scheduling pass makes the NEON microkernel spill.
  const tuning = architecture === 'arm64' && !version.includes('clang') ? ['-fno-schedule-insns'] : [];
  const extra = process.env.CXXFLAGS?.match(/\S+/g) ?? [];
  const unit = (source: string, folder: string, flags: readonly string[]): Unit => ({
    source,
    object: join('build', architecture, folder, `${basename(source, '.cc')}.o`),
    flags: [...FLAGS, ...flags, ...extra],
  });
  const units = [
    unit(main, 'runtime', mainFlags),
    ...sourcesIn('native/runtime').map((source) => unit(source, 'runtime', [])),
    ...Object.entries(instructionSets).flatMap(([name, flags]) =>
      sourcesIn('native/kernels').map((source) =>
        unit(source, name, [...flags, ...tuning, '-fno-exceptions', `-DVISIONOPS_ISA=${name}`]),
      ),
    ),
  ];

  const waiting = units.values();
  const compileWaiting = async (): Promise<void> => {
    for (const next of waiting) await compile(compiler, version, next);
  };
  await Promise.all(Array.from({ length: availableParallelism() }, compileWaiting));
  mkdirSync(dirname(join(PACKAGE, output)), { recursive: true });
  await run(compiler, [
    ...units.map(({ object }) => object),
    '-pthread',
    ...linkFlags,
    ...extra,
    '-o',
    output,
  ]);
}
