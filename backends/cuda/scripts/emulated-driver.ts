/** Builds the tests' emulated NVIDIA driver. See test/emulated-driver/README.md. */
import { Compiler, exitOnFailure } from '../../addon/scripts/compile.js';
import { findToolkit, PACKAGE } from './toolkit.js';

const SANITIZERS = ['-O1', '-g1', '-fsanitize=address,undefined', '-fno-sanitize-recover=all'];

async function main(): Promise<void> {
  const toolkit = process.platform === 'linux' && process.arch === 'x64' && (await findToolkit());
  if (!toolkit)
    return console.log('Skipping the emulated NVIDIA driver: it needs nvcc, on Linux and x86-64.');
  const compiler = await Compiler.cxx(PACKAGE);
  const units = compiler.sourcesIn('test/emulated-driver');
  const isSanitized = process.argv.includes('--sanitized');
  const objects = `build/emulated-driver/${isSanitized ? 'sanitized' : 'plain'}`;
  // Kernels read as a vector what they wrote as single values, which nvcc allows.
  const flags = [...toolkit.includes, '-fno-strict-aliasing', ...(isSanitized ? SANITIZERS : [])];
  await compiler.build({ flags, objects, units, linkFlags: ['-shared'], output: `${objects}/libcuda.so.1` });
  if (isSanitized) return;
  const faulty = [
    ...units.filter(({ source }) => !source.endsWith('module.cc')),
    { source: 'test/planted-faults.cc' },
  ];
  await compiler.build({ flags, objects, units: faulty, output: 'build/emulated-driver/planted-faults' });
}

await main().catch(exitOnFailure);
