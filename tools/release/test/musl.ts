/** The binary for Alpine, under Debian's musl. Node's makers publish no build for musl on npm, and Bun's do. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { nodeFileTrace } from '@vercel/nft';
import { beforeAll, describe, expect, test } from 'vitest';
import { needsOf } from '../src/elf.js';
import { oldLibraries } from '../src/sysroot.js';
import {
  allOf,
  binaryOf,
  ENTRY_POINTS,
  expectConformance,
  expectRuntimeToWork,
  installFor,
} from './platforms.js';
import { expectJobToRun, install, run, SMALLEST, tarball } from './support.js';

const LOADER = '/lib/ld-musl-x86_64.so.1';
const BUN = '@oven/bun-linux-x64-musl';
const PT_GNU_STACK = 0x6474e551;

/** Bun asks for 12 MB for every thread's stack. Without that, the addon's threads get musl's own 128 KiB. */
function withDefaultStacks(elf: Buffer) {
  const [first, size, count] = [Number(elf.readBigUInt64LE(32)), elf.readUInt16LE(54), elf.readUInt16LE(56)];
  const headers = Array.from({ length: count }, (_, i) => elf.subarray(first + i * size));
  const stack = headers.find((header) => header.readUInt32LE() === PT_GNU_STACK);
  if (!stack) throw new Error('Bun has no PT_GNU_STACK');
  stack.writeBigUInt64LE(0n, 40);
  return elf;
}

async function muslBun() {
  const folder = await install(['--force', `${BUN}@1.4.4`]);
  const bun = join(folder, 'bun');
  writeFileSync(bun, withDefaultStacks(readFileSync(join(folder, 'node_modules', BUN, 'bin/bun'))));
  // Bun needs a libstdc++, and Debian has none for musl. glibc's wants two more functions, which Bun never reaches.
  await run(folder, 'gcc', [
    ...['-shared', '-nodefaultlibs', '-s', '-o', 'libstdc++.so.6'],
    ...[
      '-Wl,--whole-archive',
      join((await oldLibraries('x64')).cxx, 'libstdc++.a'),
      '-Wl,--no-whole-archive',
    ],
    ...['-lgcc', '-lgcc_eh', '-Wl,--defsym=__strftime_l=1,--defsym=_dl_find_object=1'],
  ]);
  return [LOADER, '--library-path', folder, bun];
}

export function describeMusl(packed: string) {
  describe('linux-x64-musl', () => {
    let project: string;
    let bun: string[];
    beforeAll(async () => {
      project = await installFor(packed, { os: 'linux', cpu: 'x64', libc: 'musl' });
      bun = await muslBun();
    });

    test("needs only musl's symbols and Node's, and exports only its entry points", async () => {
      const file = await binaryOf(packed, 'cpu-native-linux-x64-musl');
      const { glibc, libraries, searchPaths, unresolved } = await needsOf(file);
      expect({ glibc, libraries, searchPaths }).toEqual({
        glibc: 'none',
        libraries: ['libc.so'],
        searchPaths: [],
      });
      const definedBy = async (elf: string) =>
        allOf((await run(project, 'nm', ['--dynamic', '--defined-only', elf])).stdout, /(\S+)$/gm);
      const inMusl = await definedBy(LOADER);
      expect(unresolved).toContain('napi_define_class');
      expect(unresolved.filter((name) => !inMusl.includes(name) && !name.startsWith('napi_'))).toEqual([]);
      expect(await definedBy(file)).toEqual(ENTRY_POINTS);
    });

    test('is what a trace of the application copies', async () => {
      const { fileList } = await nodeFileTrace([join(project, 'job.js')], { base: project });
      expect([...fileList].filter((file) => file.endsWith('.node'))).toEqual([
        'node_modules/@visionops/cpu-native-linux-x64-musl/visionops.node',
      ]);
    });

    test("is loaded under musl, and glibc's under glibc, where both are installed", async () => {
      const ids = [...SMALLEST, 'cpu-native-linux-x64', 'cpu-native-linux-x64-musl'];
      const both = await install(['--force', ...ids.map((id) => tarball(packed, id))]);
      await expectJobToRun(both, bun);
      await expectJobToRun(both);
    });

    test("works with its system's threads, unwinder and maths", () => expectRuntimeToWork(project, bun));

    test.for(['operators', 'layers'] as const)('conforms: %s', async (suite) => {
      await expectConformance(project, bun, { suite, runs: 0.1, env: { VISIONOPS_CPU_GUARD: '1' } });
    });
  });
}
