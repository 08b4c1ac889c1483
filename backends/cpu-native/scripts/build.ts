/** Builds the addon for this machine. */
import { Compiler, exitOnFailure } from '../../addon/scripts/compile.js';
import { PACKAGE, unitsFor } from './units.js';

async function main(): Promise<void> {
  const compiler = await Compiler.cxx(PACKAGE);
  console.log('Compiling the native kernels; the first time takes a few minutes.');
  await compiler.buildAddon({
    units: unitsFor(compiler, process.arch),
    objects: `build/${process.arch}`,
    output: 'dist/visionops.node',
  });
}

await main().catch(exitOnFailure);
