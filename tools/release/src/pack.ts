/** `npm run pack -- DIR`: every publishable tarball. */
import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { exitOnFailure } from '../../../backends/addon/scripts/compile.js';
import { type Platform, platformName, thisPlatform } from '../../../backends/addon/src/platform.js';
import { INSTALL_COMPILER } from '../../../backends/wasm/src/toolchain.js';
import { type Binary, binariesIn, localBinaries } from './binaries.js';
import { stageConformance } from './conformance.js';
import { crossBinaries } from './cross.js';
import { compareVersions, needsOf } from './elf.js';
import { linuxBinaries } from './linux.js';
import { prebuiltName, stagePackage, stagePrebuilt } from './stage.js';
import { GLIBC_FLOOR } from './sysroot.js';
import { PACKAGES, packageNamed } from './workspace.js';

const USAGE = `Usage: npm run pack -- DIR [--local] [--prebuilt FOLDER]
  --local            only binaries for this machine's own system, for trying the packages on this machine
  --prebuilt FOLDER  add binaries built elsewhere, each as BACKEND-OS-CPU[-musl]/visionops.node`;

async function writeTarballs(staged: readonly string[], destination: string): Promise<void> {
  if (staged.length === 0) return;
  mkdirSync(destination, { recursive: true });
  const { stdout } = await execa('npm', ['pack', '--json', '--pack-destination', destination, ...staged]);
  for (const { filename, unpackedSize } of JSON.parse(stdout))
    console.log(`${join(destination, filename)} (${Math.ceil(unpackedSize / 1000)} kB unpacked)`);
}

async function pack(binaries: readonly Binary[], destination: string): Promise<void> {
  const stage = mkdtempSync(join(tmpdir(), 'visionops-'));
  const installable: string[] = [];
  // npm refuses another platform's package, which would spoil `npm install DIR/*.tgz`.
  const foreign: string[] = [];
  try {
    for (const member of PACKAGES) {
      installable.push(join(stage, member.id));
      await stagePackage(member, join(stage, member.id), binaries);
    }
    for (const binary of binaries) {
      const folder = join(stage, prebuiltName(binary));
      (platformName(binary) === platformName(thisPlatform()) ? installable : foreign).push(folder);
      stagePrebuilt(binary, folder);
    }
    await writeTarballs(installable, destination);
    await writeTarballs(foreign, join(destination, 'other-platforms'));
    await stageConformance(join(stage, 'conformance'));
    await writeTarballs([join(stage, 'conformance')], join(destination, 'conformance'));
  } finally {
    rmSync(stage, { recursive: true });
  }
}

function hasGlibc({ os, libc }: Platform): boolean {
  return os === 'linux' && !libc;
}

async function reportGlibc(binary: Binary): Promise<void> {
  const { glibc } = await needsOf(binary.file);
  const advice = `; do not publish it. With micromamba and without --local, it needs ${GLIBC_FLOOR} at most`;
  const tooNew = compareVersions(glibc, GLIBC_FLOOR) > 0;
  console.log(`${prebuiltName(binary)} has symbols up to glibc ${glibc}${tooNew ? advice : ''}.`);
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    options: { local: { type: 'boolean' }, prebuilt: { type: 'string' } },
    allowPositionals: true,
  });
  if (positionals.length !== 1) throw new Error(USAGE);
  // npm runs a script in the root, wherever it was called.
  const asTyped = (path: string): string => resolve(process.env.INIT_CWD ?? '', path);
  // Unlike the native binaries, these lie in their package, which is of no use without them.
  if (!values.local && !existsSync(join(packageNamed('wasm').folder, 'dist/relaxed-simd.wasm')))
    throw new Error(`@visionops/wasm has no binaries. ${INSTALL_COMPILER}`);
  const given = values.prebuilt === undefined ? [] : binariesIn(asTyped(values.prebuilt));
  const built =
    values.local || !hasGlibc(thisPlatform())
      ? await localBinaries()
      : [...(await linuxBinaries()), ...(await crossBinaries())];
  const binaries = [
    ...new Map([...built, ...given].map((binary) => [prebuiltName(binary), binary])).values(),
  ];
  await pack(binaries, asTyped(positionals[0]));
  for (const binary of binaries) if (hasGlibc(binary)) await reportGlibc(binary);
}

await main().catch(exitOnFailure);
