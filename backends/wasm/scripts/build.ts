/** Compiles the kernels, the addon's planning code and the host, once for each kind of SIMD. */
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  ADDON_HEADER,
  Compiler,
  exitOnFailure,
  KERNEL_HEADER,
  type Unit,
} from '../../addon/scripts/compile.js';
import { INSTALL_COMPILER } from '../src/toolchain.js';

const PACKAGE = fileURLToPath(new URL('..', import.meta.url));

const BUILDS: Readonly<Record<string, readonly string[]>> = { simd: [], 'relaxed-simd': ['-mrelaxed-simd'] };

const FLAGS = [
  ...['--target=wasm32-wasi', '-fno-PIC', '-fno-rtti', '-DNDEBUG'],
  ...['-msimd128', '-mbulk-memory', '-matomics', '-mnontrapping-fptoint'],
];

/** src/binding.ts has the same sizes. The stack comes first, so that an overflow traps. */
const LINK_FLAGS = [
  ...['--no-entry', '--strip-all', '--import-memory', '--shared-memory', '--no-check-features'],
  ...['--stack-first', '-z,stack-size=524288', '--initial-memory=1048576', '--max-memory=4294967296'],
  ...['--export=__stack_pointer', '--export=__wasm_call_ctors', '--compress-relocations', '-O2'],
].map((flag) => `-Wl,${flag}`);

/** The kernels unroll and vectorise by hand. The compiler's own copies of their loops only lengthen the download. */
const KERNEL_FLAGS = [
  ...['-Os', '-fno-exceptions', '-DVISIONOPS_ISA=wasm'],
  ...['-fno-unroll-loops', '-fno-vectorize', '-fno-slp-vectorize'],
  // It rewrites addresses so that their constant parts no longer fit in a load's offset.
  ...['-mllvm', '-disable-lsr'],
];

/** Both builds share these. native/runtime.cc says what becomes of their exceptions. */
function hostUnits(compiler: Compiler): Unit[] {
  return [
    ...['fields', 'layout', 'plan', 'planner'].map((name) => ({ source: `../addon/native/${name}.cc` })),
    ...compiler.sourcesIn('../addon/native/operators'),
    ...compiler.sourcesIn('../addon/native/primitives'),
    ...compiler.sourcesIn('native'),
  ].map((unit) => ({ ...unit, flags: ['-Oz', '-fignore-exceptions'], header: ADDON_HEADER }));
}

function kernelUnits(compiler: Compiler, build: string): Unit[] {
  const flags = [...KERNEL_FLAGS, ...BUILDS[build]];
  return compiler
    .sourcesIn('../cpu-kernels')
    .map((unit) => ({ ...unit, folder: build, flags, header: KERNEL_HEADER }));
}

/** Debian's Clang 19 is often installed without the libraries for WebAssembly. */
async function findCompiler(): Promise<Compiler | undefined> {
  const compiler = await Compiler.find(PACKAGE, process.env.WASM_CXX || 'clang++-19');
  const macros = await compiler?.predefinedMacros([...FLAGS, '-include', 'cstdlib']).catch(() => undefined);
  return macros && compiler;
}

/** A program that is loading the binary must not meet half of it, so one that is unchanged is left alone. */
function publish(name: string): void {
  const [built, published] = ['build', 'dist'].map((folder) => join(PACKAGE, folder, name));
  if (!existsSync(published) || !readFileSync(built).equals(readFileSync(published)))
    cpSync(built, published);
}

async function main(): Promise<void> {
  const compiler = await findCompiler();
  if (!compiler) return console.log(`Skipping the WebAssembly binaries. ${INSTALL_COMPILER}`);
  console.log('Compiling the WebAssembly kernels; the first time takes about two minutes.');
  for (const build of Object.keys(BUILDS)) {
    await compiler.build({
      units: [...hostUnits(compiler), ...kernelUnits(compiler, build)],
      flags: FLAGS,
      linkFlags: ['-nostartfiles', ...LINK_FLAGS],
      objects: 'build',
      output: `build/${build}.wasm`,
    });
    publish(`${build}.wasm`);
  }
}

await main().catch(exitOnFailure);
