// `npm run release-check`: what is too slow for every commit, or needs conda-forge. It runs on linux-x64.
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { emulatedDriver } from '../../../backends/cuda/test/support.js';
import { fromConda } from '../src/conda.js';
import { compareVersions, needsOf } from '../src/elf.js';
import { GLIBC_FLOOR, oldLibraries } from '../src/sysroot.js';
import { ROOT, write } from '../src/workspace.js';
import { describeMacos } from './macos.js';
import { describeMusl } from './musl.js';
import { binaryOf, expectConformance } from './platforms.js';
import {
  allTarballs,
  emptyFolder,
  expectEveryEntryToLoad,
  expectJobToRun,
  install,
  installedBytes,
  installFromGit,
  pack,
  remedyOf,
  run,
  SMALLEST,
  tarball,
} from './support.js';
import { describeWindows } from './windows.js';

const packed = emptyFolder('packed');
const some = (...ids: string[]) => ids.map((id) => tarball(packed, id));

/** The oldest Node that is supported, on the oldest glibc. */
async function oldestNode() {
  const glibc = join((await oldLibraries('x64')).sysroot, 'lib64');
  const prefix = await fromConda(['nodejs=20.19']);
  const loader = join(glibc, 'ld-linux-x86-64.so.2');
  const args = ['--library-path', `${glibc}:${join(prefix, 'lib')}`, join(prefix, 'bin/node')];
  const report = await run(ROOT, loader, [
    ...args,
    '-p',
    'process.report.getReport().header.glibcVersionRuntime',
  ]);
  expect(report.stdout).toBe(GLIBC_FLOOR);
  return [loader, ...args];
}

/** Debian's Node for arm64, unpacked into a folder and run under qemu. The system's own packages are not touched. */
async function arm64Node() {
  const root = emptyFolder('arm64');
  for (const folder of ['lists', 'archives']) mkdirSync(join(root, folder, 'partial'), { recursive: true });
  const settings = [
    ...['APT::Architecture=arm64', 'APT::Architectures=arm64'],
    ...[`Dir::State=${root}`, 'Dir::State::status=/dev/null', `Dir::Cache=${root}`],
  ].flatMap((setting) => ['-o', setting]);
  await run(root, 'apt-get', [...settings, 'update']);
  await run(root, 'apt-get', [
    ...settings,
    'install',
    '-y',
    '--download-only',
    '--no-install-recommends',
    'nodejs',
  ]);
  for (const name of readdirSync(join(root, 'archives')))
    if (name.endsWith('.deb')) await run(root, 'dpkg-deb', ['--extract', join('archives', name), '.']);
  // Debian 12 has Node 18, which is enough to load the binary but lacks these.
  write(
    join(root, 'arrays.cjs'),
    `Array.prototype.with ??= function (i, value) { return Object.assign([...this], { [i]: value }); };
     Array.prototype.toReversed ??= function () { return [...this].reverse(); };`,
  );
  return ['qemu-aarch64', '-L', root, join(root, 'usr/bin/node'), '--require', join(root, 'arrays.cjs')];
}

describe('the tarballs', () => {
  let project: string;
  beforeAll(async () => {
    console.log((await pack(packed)).stdout);
    project = await install(allTarballs(packed).filter((file) => !file.includes('other-platforms')));
  });

  test.for(['cpu-native-linux-x64', 'cpu-native-linux-arm64', 'cuda-linux-x64'])(
    `%s needs glibc ${GLIBC_FLOOR} at most, and no C++ library`,
    async (id) => {
      const { glibc, libraries, searchPaths, unresolved } = await needsOf(await binaryOf(packed, id));
      expect(compareVersions(glibc, GLIBC_FLOOR), glibc).toBeLessThanOrEqual(0);
      expect(libraries.filter((name) => !/^(lib(c|m|dl|rt|pthread|gcc_s)\.|ld-linux)/.test(name))).toEqual(
        [],
      );
      expect(unresolved).toContain('napi_define_class');
      expect(unresolved.filter((name) => !/^(napi|node_api)_/.test(name))).toEqual([]);
      expect(searchPaths).toEqual([]);
    },
  );

  test('one operator installs in 6 MB', async () => {
    const bytes = installedBytes(await install(some(...SMALLEST, 'cpu-native-linux-x64')));
    console.log(`core, conv2d and cpu-native take ${bytes} bytes`);
    expect(bytes).toBeLessThanOrEqual(6e6);
  });

  test('cpu-native conforms on the oldest Node and glibc', async () => {
    const node = await oldestNode();
    await expectJobToRun(project, node);
    await expectConformance(project, node, { runs: 0.2 });
  });

  test('cpu-native runs on arm64, emulated', async () => {
    const other = await install(['--force', ...some(...SMALLEST, 'cpu-native-linux-arm64')]);
    await expectJobToRun(other, await arm64Node());
  });

  describeWindows(packed);
  describeMacos(packed);
  describeMusl(packed);

  test('cuda conforms on the emulated driver', async ({ skip }) => {
    await expectConformance(project, [process.execPath], {
      backend: 'cuda',
      runs: 0.02,
      env: await emulatedDriver(skip),
    });
  });

  test.for(['nodejs=20.19', 'nodejs'])('they run, and load through require(), on %s', async (spec) => {
    const node = join(await fromConda([spec]), 'bin/node');
    console.log(spec, 'is', (await run(project, node, ['--version'])).stdout);
    await expectJobToRun(project, [node]);
    await expectEveryEntryToLoad(project, '@visionops', node);
  });

  // With the compiler of macOS and Windows. The install from git, below, uses this machine's usual one.
  test('the command in a failed load builds cpu-native from the packed source', async () => {
    const other = await install(['--omit=optional', '--offline', ...some(...SMALLEST)]);
    await run(other, 'sh', ['-c', await remedyOf(other, '@visionops/cpu-native', 'cpuNative')], {
      CXX: 'clang++',
    });
    await expectJobToRun(other);
  });

  test('and so it does cuda', async ({ skip }) => {
    rmSync(join(project, 'node_modules/@visionops/cuda-linux-x64'), { recursive: true });
    await run(project, 'sh', ['-c', await remedyOf(project, '@visionops/cuda', 'cuda')]);
    await expectConformance(project, [process.execPath], {
      backend: 'cuda',
      runs: 0.02,
      env: await emulatedDriver(skip),
    });
  });
});

test('an install from the git URL builds everything itself', async () => {
  await expectJobToRun(await installFromGit({ TURBO_FORCE: 'true' }));
});

test('actionlint accepts the workflows', async () => {
  const actionlint = join(await fromConda(['actionlint']), 'bin/actionlint');
  expect((await run(ROOT, actionlint, [])).stdout).toBe('');
});
