import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { createDevice, OpError } from '@visionops/core';
import { expect } from 'vitest';
import { describeConformance } from '../../../tools/conformance/src/index.js';
import { Compiler } from '../../addon/scripts/compile.js';
import { PACKAGE, unitsFor } from '../scripts/units.js';
import { emulated } from './emulated-backend.js';

const MACHINES = [
  {
    isa: 'neon',
    architecture: 'arm64',
    compiler: 'aarch64-linux-gnu-g++',
    emulator: ['qemu-aarch64'],
    runs: 0.5,
  },
  // No AVX at all: an instruction that had leaked from another build into the baseline would end the server.
  {
    isa: 'sse2',
    architecture: 'x64',
    compiler: 'c++',
    emulator: ['qemu-x86_64', '-cpu', 'qemu64'],
    runs: 0.1,
  },
];

for (const {
  isa,
  architecture,
  compiler,
  emulator: [emulator, ...flags],
  runs,
} of MACHINES) {
  const missing = [compiler, emulator].filter((program) => spawnSync(program, ['--version']).error);
  if (process.arch !== 'x64') missing.push('an x64 host');
  const output = `build/${architecture}/kernel-server`;
  if (missing.length === 0) {
    const linkFlags = architecture === process.arch ? [] : ['-static'];
    const cxx = await Compiler.cxx(PACKAGE, compiler);
    const units = [{ source: 'test/kernel-server.cc' }, ...cxx.sharedUnits(), ...unitsFor(cxx, architecture)];
    await cxx.build({ units, linkFlags, objects: `build/${architecture}`, output });
  }
  const open = async () => {
    if (missing.length > 0) throw new OpError('BACKEND_UNAVAILABLE', `it needs ${missing.join(' and ')}`);
    const device = await createDevice(emulated(emulator, [...flags, join(PACKAGE, output)]));
    expect(device.info.isa).toBe(isa);
    return device;
  };
  const target = { name: `${isa} under ${emulator}`, runs, optional: process.arch !== 'x64', open };
  describeConformance(target);
  describeConformance({ ...target, suite: 'layers' });
}
