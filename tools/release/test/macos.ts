/** Nothing here can run a Mach-O file, so this checks what macOS's loader, kernel and unwinder would. */
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { fromConda } from '../src/conda.js';
import { MACOS_FLOOR } from '../src/cross.js';
import { allOf, binaryOf, ENTRY_POINTS, installFor, llvm } from './platforms.js';

const HEADER_BYTES = 32;
const LC_CODE_SIGNATURE = 0x1d;
const [EMBEDDED_SIGNATURE, CODE_DIRECTORY] = [0xfade0cc0, 0xfade0c02];
const [CS_ADHOC, CS_LINKER_SIGNED] = [0x2, 0x20000];
const SHA_256 = 2;

/** The symbols of macOS 11's libSystem. An old Zig has Apple's list of them, and today's has only the newest. */
async function symbolsOfOldestMacos(cpu: string) {
  const folder = await fromConda(['zig=0.9.1'], { platform: 'linux-64' });
  const stub = join(folder, `lib/zig/libc/darwin/libSystem.${Number(MACOS_FLOOR)}.tbd`);
  const target = cpu === 'x64' ? 'x86_64-macos' : 'arm64-macos';
  const sections = readFileSync(stub, 'utf8').split(/- targets:/);
  const own = sections.filter((section) => section.slice(0, section.indexOf(']')).includes(target));
  const lists = own.flatMap((section) => allOf(section, /symbols: +\[([^\]]*)\]/g));
  return new Set(lists.flatMap((list) => list.match(/[\w$]+/g) ?? []));
}

function loadCommands(file: Buffer) {
  let offset = HEADER_BYTES;
  return Array.from({ length: file.readUInt32LE(16) }, () => {
    const command = file.subarray(offset);
    offset += command.readUInt32LE(4);
    return command;
  });
}

/** The pages whose hashes are not those in the code directory. Its fields are as in XNU's cs_blobs.h. */
function pagesUnlikeTheirHashes(file: Buffer) {
  const command = loadCommands(file).find((bytes) => bytes.readUInt32LE() === LC_CODE_SIGNATURE);
  if (!command) throw new Error('the file is not signed');
  const [start, length] = [command.readUInt32LE(8), command.readUInt32LE(12)];
  const signature = file.subarray(start);
  const directory = signature.subarray(signature.readUInt32BE(16));
  const [hashes, pages] = [directory.readUInt32BE(16), directory.readUInt32BE(28)];
  const [hashBytes, pageBytes] = [directory[36], 2 ** directory[39]];
  expect({
    magic: [signature.readUInt32BE(), directory.readUInt32BE()],
    flags: directory.readUInt32BE(12),
    hash: directory[37],
    signedBytes: directory.readUInt32BE(32),
    pages,
    end: start + length,
  }).toEqual({
    magic: [EMBEDDED_SIGNATURE, CODE_DIRECTORY],
    flags: CS_ADHOC | CS_LINKER_SIGNED,
    hash: SHA_256,
    signedBytes: start,
    pages: Math.ceil(start / pageBytes),
    end: file.length,
  });
  return Array.from({ length: pages }, (_, page) => page).filter((page) => {
    const bytes = file.subarray(page * pageBytes, Math.min((page + 1) * pageBytes, start));
    const stored = directory.subarray(hashes + page * hashBytes).subarray(0, hashBytes);
    return !createHash('sha256').update(bytes).digest().equals(stored);
  });
}

export function describeMacos(packed: string) {
  describe.for(['arm64', 'x64'])('darwin-%s', (cpu) => {
    let file: string;
    const dump = (...flags: string[]) => llvm('objdump', '--macho', ...flags, file);
    beforeAll(async () => {
      file = await binaryOf(packed, `cpu-native-darwin-${cpu}`);
    });

    test('is what npm installs there', async () => {
      await installFor(packed, { os: 'darwin', cpu });
    });

    test(`imports only what macOS ${MACOS_FLOOR} has, and leaves only Node-API to be found`, async () => {
      const headers = await dump('--private-headers');
      expect(headers).toContain(cpu === 'x64' ? 'X86_64' : 'ARM64');
      expect(allOf(headers, /minos (\S+)/g)).toEqual([MACOS_FLOOR]);
      expect(allOf(headers, /LC_LOAD\w*_DYLIB\s+cmdsize \d+\s+name (\S+)/g)).toEqual([
        '/usr/lib/libSystem.B.dylib',
      ]);
      expect(headers).not.toContain('LC_RPATH');

      const bindings = await dump('--bind', '--lazy-bind');
      const fromSystem = allOf(bindings, /libSystem +(\S+)/g);
      const fromAnywhere = allOf(bindings, /flat-namespace +(\S+)/g);
      const available = await symbolsOfOldestMacos(cpu);
      expect(fromSystem).toContain('_pthread_create');
      expect(fromSystem.filter((name) => !available.has(name))).toEqual([]);
      expect(fromAnywhere).toContain('_napi_define_class');
      expect(fromAnywhere.filter((name) => !name.startsWith('_napi_'))).toEqual([]);
    });

    // The system's libc++ is in the process too, and must not take the place of any part of ours.
    test('exports only its entry points, and shares no C++ symbol', async () => {
      const exported = allOf(await dump('--exports-trie'), /^0x\w+ +_(\S+)/gm);
      expect(exported.sort()).toEqual(ENTRY_POINTS);
      expect(allOf(await dump('--weak-bind'), /^__DATA.* (\S+)$/gm)).toEqual([]);
    });

    // A fault is an exception, and the process aborts if the linker has lost what catches it.
    test('has the tables that unwinding needs', async () => {
      const tables = await dump('--unwind-info');
      expect(tables).toContain('Personality functions: (count = 1)');
      expect(allOf(tables, /function offset=\w+, LSDA offset=(\w+)/g).length).toBeGreaterThan(100);
    });

    test('has a signature whose hashes are those of its pages', () => {
      const bytes = readFileSync(file);
      expect(pagesUnlikeTheirHashes(bytes)).toEqual([]);
      bytes[100_000] ^= 1;
      expect(pagesUnlikeTheirHashes(bytes)).toHaveLength(1);
    });
  });
}
