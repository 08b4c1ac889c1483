/** Builds the kernels and the addon, if this machine has nvcc. */
import { Compiler, exitOnFailure } from '../../addon/scripts/compile.js';
import { buildFatbin } from './fatbin.js';
import { findToolkit, PACKAGE } from './toolkit.js';
import { hostProgram } from './units.js';

async function main(): Promise<void> {
  const toolkit = process.platform === 'linux' ? await findToolkit() : undefined;
  if (!toolkit)
    return console.log('Skipping the CUDA backend: it needs Linux and nvcc (on the PATH, or in CUDA_HOME).');
  await buildFatbin(toolkit);
  const compiler = await Compiler.cxx(PACKAGE);
  await compiler.buildAddon({
    ...hostProgram(compiler, toolkit),
    objects: 'build/host',
    output: 'dist/visionops.node',
  });
}

await main().catch(exitOnFailure);
