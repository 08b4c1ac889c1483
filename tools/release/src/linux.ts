/**
 * Linux binaries that load on older systems than this one. The kernels call almost nothing in any library, so the
 * objects that the tests ran are kept. The rest is compiled again, and linked, against an old glibc.
 */
import { join } from 'node:path';
import { Compiler, type Program } from '../../../backends/addon/scripts/compile.js';
import { PACKAGE as CPU_NATIVE, unitsFor } from '../../../backends/cpu-native/scripts/units.js';
import { buildFatbin } from '../../../backends/cuda/scripts/fatbin.js';
import {
  PACKAGE as CUDA,
  findToolkit,
  PINNED_HOME,
  PINNED_VERSION,
  type Toolkit,
} from '../../../backends/cuda/scripts/toolkit.js';
import { hostProgram } from '../../../backends/cuda/scripts/units.js';
import { type Binary, skip } from './binaries.js';
import { fromConda, hasMicromamba } from './conda.js';
import { exportsFlag } from './elf.js';
import { type Cpu, MACHINES, sysrootFlags } from './sysroot.js';
import { packageNamed } from './workspace.js';

type Parts = Pick<Program, 'units' | 'linkFlags'>;

async function link(backend: string, cpu: Cpu, compiler: Compiler, parts: Parts): Promise<Binary> {
  const { folder } = packageNamed(backend);
  const objects = `build/prebuilt/${cpu}`;
  const output = `${objects}/visionops.node`;
  await compiler.buildAddon({
    units: parts.units,
    flags: (await hasMicromamba()) ? await sysrootFlags(cpu, compiler.command) : [],
    linkFlags: [
      ...(parts.linkFlags ?? []),
      ...['-static-libstdc++', exportsFlag(join(folder, objects)), '-Wl,--gc-sections', '-s'],
    ],
    objects,
    output,
  });
  return { backend, os: 'linux', cpu, file: join(folder, output) };
}

async function cpuNative(cpu: Cpu): Promise<Binary[]> {
  const cross = `${MACHINES[cpu].machine}-linux-gnu-g++`;
  const compiler = await (cpu === process.arch ? Compiler.cxx(CPU_NATIVE) : Compiler.find(CPU_NATIVE, cross));
  if (!compiler) return skip(`cpu-native for linux-${cpu}`, cross);
  const units = unitsFor(compiler, cpu);
  const kernels = await compiler.compile({
    units: units.filter(({ folder }) => folder),
    objects: `build/${cpu}`,
  });
  return [
    await link('cpu-native', cpu, compiler, {
      units: units.filter(({ folder }) => !folder),
      linkFlags: kernels,
    }),
  ];
}

/** A newer one would shut out most drivers, so the machine's own serves only where there is no way to get it. */
async function pinnedToolkit(own: Toolkit): Promise<Toolkit> {
  if (own.version === PINNED_VERSION) return own;
  const packages = ['cuda-nvcc-impl', 'cuda-cuobjdump'].map((name) => `${name}=${PINNED_VERSION}`);
  const pinned =
    (await findToolkit(PINNED_HOME)) ??
    ((await hasMicromamba()) && (await findToolkit(await fromConda(packages, { prefix: PINNED_HOME }))));
  if (pinned) return pinned;
  console.warn(
    `cuda is built with CUDA ${own.version}; do not publish it. With micromamba, it is built with ${PINNED_VERSION}.`,
  );
  return own;
}

async function cuda(): Promise<Binary[]> {
  const own = process.arch === 'x64' && (await findToolkit());
  if (!own) return skip('cuda for linux-x64', 'nvcc on an x64 machine');
  const toolkit = await pinnedToolkit(own);
  await buildFatbin(toolkit);
  const compiler = await Compiler.cxx(CUDA);
  return [await link('cuda', 'x64', compiler, hostProgram(compiler, toolkit))];
}

export async function linuxBinaries(): Promise<Binary[]> {
  console.log('Building the binaries; the first time takes a few minutes.');
  return [...(await cpuNative('x64')), ...(await cpuNative('arm64')), ...(await cuda())];
}
