/** Builds the addon twice more, with sanitizers, for the tests in tools/reliability. */
import { basename } from 'node:path';
import { createDevice } from '@visionops/core';
import { cpuNative } from '@visionops/cpu-native';
import { Compiler, exitOnFailure, type Unit } from '../../addon/scripts/compile.js';
import { PACKAGE, unitsFor } from './units.js';

interface Sanitizer {
  readonly flags: readonly string[];
  /** The other kernels are taken from the ordinary build. */
  instruments(kernel: string): boolean;
}

const SANITIZERS: Readonly<Record<string, Sanitizer>> = {
  address: {
    flags: [
      ...['-fsanitize=address,undefined,float-cast-overflow', '-fno-sanitize-recover=all'],
      ...['-D_GLIBCXX_ASSERTIONS', '--param=asan-instrumentation-with-call-threshold=0'],
    ],
    instruments: () => true,
  },
  thread: {
    flags: ['-fsanitize=thread', '-Wno-tsan'],
    // This one reads and writes planar tensors.
    instruments: (kernel) => kernel === 'tile.cc',
  },
};

/** Only the kernels that this machine would run are built. */
async function instructionSet(): Promise<string> {
  const device = await createDevice(cpuNative({ threads: 1 }));
  await device.close();
  return String(device.info.isa);
}

async function main(): Promise<void> {
  const compiler = await Compiler.cxx(PACKAGE);
  if (process.platform !== 'linux' || compiler.isClang)
    return console.log('Skipping the sanitized builds: they need g++, on Linux.');
  const [all, isa] = [unitsFor(compiler, process.arch), await instructionSet()];
  const runtime = all.filter(({ folder, source }) => !folder && basename(source) !== 'instruction_sets.cc');
  const kernels = all.filter(({ folder }) => folder === isa);
  for (const [name, { flags, instruments }] of Object.entries(SANITIZERS)) {
    const isInstrumented = ({ source }: Unit): boolean => instruments(basename(source));
    const ordinary = await compiler.compile({
      units: kernels.filter((unit) => !isInstrumented(unit)),
      objects: `build/${process.arch}`,
    });
    await compiler.buildAddon({
      units: [
        ...runtime,
        ...kernels.filter(isInstrumented),
        { ...kernels[0], source: 'test/sanitized-kernels.cc' },
      ],
      // -Og compiles soonest, but cannot force an inlining through a function reference.
      flags: ['-Og', '-g1', '-UNDEBUG', '-Dalways_inline=unused', ...flags],
      // Node exports its own copies of the standard library's templates, which are not instrumented.
      linkFlags: [...ordinary, '-Wl,-Bsymbolic'],
      objects: `build/sanitized/${name}`,
      output: `build/sanitized/${name}/visionops.node`,
    });
  }
}

await main().catch(exitOnFailure);
