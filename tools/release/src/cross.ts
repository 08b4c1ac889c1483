/** cpu-native for Windows, macOS and musl, built on Linux. Zig is Clang with each system's headers and libraries. */
import { join } from 'node:path';
import { execa } from 'execa';
import { Compiler, type Unit } from '../../../backends/addon/scripts/compile.js';
import { type Platform, platformName } from '../../../backends/addon/src/platform.js';
import { PACKAGE as CPU_NATIVE, unitsFor } from '../../../backends/cpu-native/scripts/units.js';
import { type Binary, skip } from './binaries.js';
import { fromConda, hasMicromamba } from './conda.js';
import { exportsFlag } from './elf.js';

/** The first for arm64. */
export const MACOS_FLOOR = '11.0';

interface CrossTarget extends Platform {
  readonly triple: string;
}

const TARGETS: readonly CrossTarget[] = [
  { os: 'win32', cpu: 'x64', triple: 'x86_64-windows-gnu' },
  { os: 'darwin', cpu: 'arm64', triple: `aarch64-macos.${MACOS_FLOOR}` },
  { os: 'darwin', cpu: 'x64', triple: `x86_64-macos.${MACOS_FLOOR}` },
  { os: 'linux', cpu: 'x64', libc: 'musl', triple: 'x86_64-linux-musl' },
];

/** A quarter of the 128 KiB stack that musl gives a thread. macOS gives 512 KiB. */
const LARGEST_FRAME = 32 * 1024;

const FLAGS = ['-g0', `-Wframe-larger-than=${LARGEST_FRAME}`, '-Werror=frame-larger-than'];

/** Zig builds the C++ library as it links, with the link's optimisation. */
const LINK_FLAGS = ['-O2', '-s'];

const zigHome = (): Promise<string> => fromConda(['zig=0.15.2']);

/** Zig turns off every feature that is not named, and this one is AVX-512's full width. */
function withFullWidth(unit: Unit): Unit {
  return unit.flags?.includes('-mavx512f') ? { ...unit, flags: [...unit.flags, '-mevex512'] } : unit;
}

/**
 * Zig's own Mach-O linker cannot hide `operator new`, which the system's C++ library would then replace, and it
 * signs only for arm64. So it is asked which libraries it links, and LLVM's linker makes the file.
 */
async function linkForMacos({ triple, cpu }: CrossTarget, objects: string[], output: string): Promise<void> {
  const home = await zigHome();
  const inPackage = execa({ cwd: CPU_NATIVE });
  const common = [...objects, '-undefined', 'dynamic_lookup', '-o', output];
  const verbose = ['c++', '-target', triple, '-shared', '-v', ...LINK_FLAGS];
  const { stderr } = await inPackage(join(home, 'bin/zig'), [...verbose, ...common]);
  await inPackage(join(await fromConda(['lld=20']), 'bin/ld64.lld'), [
    ...['-arch', cpu === 'x64' ? 'x86_64' : cpu, '-platform_version', 'macos', MACOS_FLOOR, MACOS_FLOOR],
    ...['-bundle', '-dead_strip', '-x', '-adhoc_codesign'],
    ...['-exported_symbol', '_napi_*', '-exported_symbol', '_node_api_*'],
    ...common,
    join(home, 'lib/zig/libc/darwin/libSystem.tbd'),
    ...(stderr.match(/\S+\.a\b/g) ?? []),
  ]);
}

async function crossBuild(target: CrossTarget): Promise<Binary> {
  const { triple, ...platform } = target;
  const home = await zigHome();
  const zig = join(home, 'bin/zig');
  const compiler = await Compiler.find(CPU_NATIVE, zig, { os: target.os, args: ['c++', '-target', triple] });
  if (!compiler) throw new Error(`${zig} did not start. Delete ${home} to install it again`);
  console.log(`Building cpu-native for ${platformName(platform)}.`);

  const objects = `build/${platformName(platform)}`;
  const output = `${objects}/visionops.node`;
  const units = unitsFor(compiler, target.cpu).map(withFullWidth);
  if (target.os === 'darwin') {
    const compiled = await compiler.compile({ units: compiler.addonUnits(units), flags: FLAGS, objects });
    await linkForMacos(target, compiled, output);
  } else {
    const exports = target.os === 'linux' ? [exportsFlag(join(CPU_NATIVE, objects))] : [];
    await compiler.buildAddon({
      units,
      flags: FLAGS,
      linkFlags: [...LINK_FLAGS, ...exports],
      objects,
      output,
    });
  }

  const binary = { backend: 'cpu-native', ...platform, file: join(CPU_NATIVE, output) };
  if (target.os !== 'win32') return binary;
  return { ...binary, licenses: { 'mingw-w64': join(home, 'lib/zig/libc/mingw/COPYING') } };
}

export async function crossBinaries(): Promise<Binary[]> {
  if (!(await hasMicromamba())) return skip('cpu-native for Windows, macOS and musl', 'micromamba');
  const binaries: Binary[] = [];
  for (const target of TARGETS) binaries.push(await crossBuild(target));
  return binaries;
}
