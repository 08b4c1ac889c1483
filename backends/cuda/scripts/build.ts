/** Builds the kernels and the addon, if this machine has nvcc. */
import { Compiler, exitOnFailure, STRICT } from '../../addon/scripts/compile.js';
import { FATBIN, findToolkit, PACKAGE } from './toolkit.js';
import { hostProgram } from './units.js';

/** Cards of 8.6 and 8.9 run the code for 8.0. Those after 9.0 compile its PTX. */
const TARGETS = ['75,code=sm_75', '80,code=sm_80', '90,code=[sm_90,compute_90]'];

async function main(): Promise<void> {
  const toolkit = process.platform === 'linux' ? await findToolkit() : undefined;
  if (!toolkit)
    return console.log('Skipping the CUDA backend: it needs Linux and nvcc (on the PATH, or in CUDA_HOME).');
  const { nvcc } = toolkit;
  console.log('Compiling the CUDA kernels; the first time takes a few minutes.');
  await nvcc.make(FATBIN, [
    ...['--fatbin', '-std=c++20', '--expt-relaxed-constexpr', '--threads=0', ...nvcc.includes],
    ...TARGETS.map((target) => `-gencode=arch=compute_${target}`),
    ...['-Xfatbin=-compress-all', '-Xptxas=--warn-on-spills', ...(STRICT ? ['-Werror=all-warnings'] : [])],
    'native/kernels/kernels.cu',
  ]);
  const compiler = await Compiler.cxx(PACKAGE);
  await compiler.buildAddon({
    ...hostProgram(compiler, toolkit),
    objects: 'build/host',
    output: 'dist/visionops.node',
  });
}

await main().catch(exitOnFailure);
