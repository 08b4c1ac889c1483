/** Clang builds the macOS and Windows binaries, and optimises vector code otherwise than GCC does. */
import { join } from 'node:path';
import { OpError } from '@visionops/core';
import { Compiler } from '../../../backends/addon/scripts/compile.js';
import { bestInstructionSet, PACKAGE, unitsFor } from '../../../backends/cpu-native/scripts/units.js';
import { describeConformance } from '../../conformance/src/index.js';
import { open } from './programs/open.js';

const OUTPUT = 'build/clang/visionops.node';

const clang = await Compiler.find(PACKAGE, 'clang++');
await clang?.buildAddon({
  units: unitsFor(clang, process.arch, [await bestInstructionSet(clang)]),
  objects: 'build/clang',
  output: OUTPUT,
});

async function openBuild(threads: number) {
  if (!clang) throw new OpError('BACKEND_UNAVAILABLE', 'it needs clang++');
  return open(join(PACKAGE, OUTPUT), { threads });
}

for (const suite of ['operators', 'layers'] as const) {
  describeConformance({
    name: 'cpu-native, built by Clang',
    suite,
    open: () => openBuild(2),
    runs: 0.25,
    sameBitsAs: [() => openBuild(3)],
  });
}
