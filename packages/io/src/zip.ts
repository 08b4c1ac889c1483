/** A zip archive's members. fflate unpacks them, but leaves their checksums unchecked. */
import { OpError } from '@visionops/core';
import { quote } from './arguments.js';
import { withMemory } from './elements.js';
import { littleEndian, refuseFile } from './file.js';

/** Places in the records of the zip format, from PKWARE's APPNOTE.TXT, 4.3.7, 4.3.12 and 4.3.14 to 4.3.16. */
const LOCAL_HEADER = { length: 30 };
const DIRECTORY_END = { signature: 0x06054b50, offset: 16, length: 22 };
const ZIP64_LOCATOR = { signature: 0x07064b50, offset: 8, length: 20 };
const ZIP64_DIRECTORY_END = { offset: 48 };
const DIRECTORY_ENTRY = { signature: 0x02014b50, crc: 16, lengths: [28, 30, 32], offset: 42, length: 46 };
/** An offset that is in a ZIP64 field instead. */
const ELSEWHERE = 0xffff_ffff;

const CRC_POLYNOMIAL = 0xedb88320;

export interface Archive {
  readonly paths: readonly string[];
  /** The contents of these members, by path. */
  unpack(paths: readonly string[]): Readonly<Record<string, Uint8Array>>;
}

function crc32Function(): (bytes: Uint8Array) => number {
  const table = new Int32Array(256).map((_, byte) => {
    let crc = byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? CRC_POLYNOMIAL : 0);
    return crc;
  });
  return (bytes) => {
    let crc = -1;
    for (let i = 0; i < bytes.length; i++) crc = (crc >>> 8) ^ table[(crc ^ bytes[i]) & 0xff];
    return ~crc >>> 0;
  };
}

/** The CRC-32 that the directory gives for each of `paths`, which are in its order. */
function checksumsOf(file: Uint8Array, paths: readonly string[]): Map<string, number> {
  const field = (start: number, bytes: number): number => littleEndian(file.subarray(start, start + bytes));
  let end = file.length - DIRECTORY_END.length;
  while (end > 0 && field(end, 4) !== DIRECTORY_END.signature) end--;
  const locator = end - ZIP64_LOCATOR.length;
  let entry =
    field(locator, 4) === ZIP64_LOCATOR.signature
      ? field(field(locator + ZIP64_LOCATOR.offset, 8) + ZIP64_DIRECTORY_END.offset, 8)
      : field(end + DIRECTORY_END.offset, 4);
  const checksums = new Map<string, number>();
  for (const path of paths) {
    if (checksums.has(path)) refuseFile(`the archive has a duplicate name, ${quote(path)}`);
    checksums.set(path, field(entry + DIRECTORY_ENTRY.crc, 4));
    const [nameLength, ...others] = DIRECTORY_ENTRY.lengths.map((at) => field(entry + at, 2));
    const local = field(entry + DIRECTORY_ENTRY.offset, 4);
    const name = file.subarray(entry + DIRECTORY_ENTRY.length).subarray(0, nameLength);
    // No checksum covers a name, but it is written twice.
    if (local !== ELSEWHERE && name.some((byte, i) => byte !== file[local + LOCAL_HEADER.length + i]))
      refuseFile(`the archive is damaged: its directory is wrong about ${quote(path)}`);
    entry += DIRECTORY_ENTRY.length + nameLength + others[0] + others[1];
  }
  if (field(entry, 4) === DIRECTORY_ENTRY.signature)
    refuseFile('the archive is damaged: it miscounts its members');
  return checksums;
}

function orRefused<T>(unzip: () => T): T {
  try {
    return withMemory(unzip);
  } catch (cause) {
    if (cause instanceof OpError) throw cause;
    const fault = `the archive is truncated, damaged, or neither stored nor deflated: ${(cause as Error).message}`;
    throw new OpError('INVALID_ARGUMENT', fault, { cause });
  }
}

export async function openZip(file: Uint8Array): Promise<Archive> {
  // Only those who open an archive load the library.
  const { unzipSync } = await import('fflate');
  const paths: string[] = [];
  let claimed = 0;
  const list = ({ name, size }: { name: string; size: number }): false => {
    paths.push(name);
    claimed += size;
    // Members that share their bytes would let a small file fill the memory.
    return claimed > file.length ? refuseFile("the archive's members overlap") : false;
  };
  orRefused(() => unzipSync(file, { filter: list }));
  const checksums = checksumsOf(file, paths);
  return {
    paths,
    unpack(wanted) {
      const chosen = new Set(wanted);
      const members = orRefused(() => unzipSync(file, { filter: ({ name }) => chosen.has(name) }));
      const crc32 = crc32Function();
      const damaged = wanted.find((path) => crc32(members[path]) !== checksums.get(path));
      return damaged
        ? refuseFile(`the archive is damaged or encrypted: ${quote(damaged)} fails its checksum`)
        : members;
    },
  };
}
