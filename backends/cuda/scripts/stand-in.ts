/** Builds the tests' stand-in for NVIDIA's driver. See test/stand-in/README.md. */
import { Compiler, exitOnFailure } from '../../addon/scripts/compile.js';
import { findToolkit, PACKAGE } from './toolkit.js';

const SANITIZERS = ['-O1', '-g1', '-fsanitize=address,undefined', '-fno-sanitize-recover=all'];

async function main(): Promise<void> {
  const toolkit = process.platform === 'linux' && process.arch === 'x64' && (await findToolkit());
  if (!toolkit)
    return console.log("Skipping the stand-in for NVIDIA's driver: it needs nvcc, on Linux and x86-64.");
  const compiler = await Compiler.cxx(PACKAGE);
  const units = compiler.sourcesIn('test/stand-in');
  const settings = (kind: string, flags: readonly string[] = []) => ({
    // Kernels read as a vector what they wrote as single values, which nvcc allows.
    flags: [...toolkit.includes, '-fno-strict-aliasing', ...flags],
    objects: `build/stand-in/${kind}`,
  });
  for (const library of [settings('plain'), settings('sanitized', SANITIZERS)]) {
    await compiler.build({
      ...library,
      units,
      linkFlags: ['-shared'],
      output: `${library.objects}/libcuda.so.1`,
    });
  }
  const faulty = [
    ...units.filter(({ source }) => !source.endsWith('module.cc')),
    { source: 'test/planted-faults.cc' },
  ];
  await compiler.build({ ...settings('plain'), units: faulty, output: 'build/stand-in/planted-faults' });
}

await main().catch(exitOnFailure);
