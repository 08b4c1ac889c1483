/** Builds the addon with the instruction set that this machine uses, or with those of `--all` or VISIONOPS_CPU_ISAS. */
import { Compiler, exitOnFailure } from '../../addon/scripts/compile.js';
import { bestInstructionSet, instructionSetsOf, PACKAGE, unitsFor } from './units.js';

async function wantedSets(compiler: Compiler): Promise<string[]> {
  const known = instructionSetsOf(process.arch);
  const asked = process.argv.includes('--all') ? 'all' : process.env.VISIONOPS_CPU_ISAS?.toLowerCase();
  if (!asked) return [await bestInstructionSet(compiler)];
  const names = asked === 'all' ? known : asked.split(',');
  if (names.every((name) => known.includes(name))) return names;
  throw new Error(`VISIONOPS_CPU_ISAS takes 'all' or some of ${known.join(',')}, and is '${asked}'`);
}

async function main(): Promise<void> {
  const compiler = await Compiler.cxx(PACKAGE);
  const sets = await wantedSets(compiler);
  console.log(
    `Compiling the native kernels for ${sets.join(', ')}; the first time takes about a minute each.`,
  );
  await compiler.buildAddon({
    units: unitsFor(compiler, process.arch, sets),
    objects: `build/${process.arch}`,
    output: 'dist/visionops.node',
  });
}

await main().catch(exitOnFailure);
