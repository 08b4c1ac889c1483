/** A safetensors file is 8 bytes of length, a JSON header of that length, and the tensors' bytes. */
import { OpError } from '@visionops/core';
import { formatShape, type Shape } from '@visionops/core/operator';
import { classOf, quote } from './arguments.js';
import { byteLength, type ElementType } from './elements.js';
import {
  checkEndsAt,
  checkHeaderLength,
  checkReaches,
  decodeLatin1,
  decodeUtf8,
  encodeUtf8,
  isShape,
  littleEndian,
  MAX_RANK,
  refuseFile,
  refuseFormat,
} from './file.js';

export const METADATA = '__metadata__';
const LENGTH_BYTES = 8;
const MAX_NAMES = 100_000;
/** The format allows 100 MB, but that much JSON can exhaust the heap. */
export const MAX_HEADER_BYTES = 2 ** 24;

/** In the order that the safetensors library stores them: widest first, so that each is aligned. */
export const TYPES: ReadonlyMap<string, ElementType> = new Map([
  ['I64', 'int64'],
  ['F64', 'float64'],
  ['F32', 'float32'],
  ['U32', 'uint32'],
  ['I32', 'int32'],
  ['BF16', 'bfloat16'],
  ['F16', 'float16'],
  ['U16', 'uint16'],
  ['I16', 'int16'],
  ['I8', 'int8'],
  ['U8', 'uint8'],
  ['BOOL', 'bool'],
]);

/** One tensor. `begin` and `end` count from the end of the header. */
export interface Entry {
  readonly name: string;
  readonly dtype: string;
  readonly shape: Shape;
  readonly begin: number;
  readonly end: number;
}

export interface Contents {
  readonly entries: readonly Entry[];
  readonly metadata: Record<string, string>;
  readonly data: Uint8Array;
}

export function isTextRecord(value: unknown): value is Record<string, string> {
  return (
    classOf(value) === 'Object' && Object.values(value as object).every((item) => typeof item === 'string')
  );
}

function headerLength(file: Uint8Array): number {
  const length = littleEndian(file.subarray(0, LENGTH_BYTES));
  // The length alone proves nothing: 640 starts like a pickle.
  const start = decodeLatin1(file.subarray(LENGTH_BYTES, LENGTH_BYTES + 64));
  if (!/^\s*\{/.test(start) || length >= 2 ** 32) {
    const wrong = start.startsWith('{') ? `its header claims ${length} bytes` : 'it has no JSON header';
    refuseFormat(file, 'safetensors', wrong);
  }
  checkReaches(file, LENGTH_BYTES + length, 'the header');
  checkHeaderLength(length, MAX_HEADER_BYTES);
  return length;
}

function checkNameCount(count: number): void {
  if (count > MAX_NAMES) throw new OpError('TOO_LARGE', `the header has more than ${MAX_NAMES} names`);
}

/**
 * Refuses what `JSON.parse` would take badly: it keeps the last of two equal keys, which would hide a tensor,
 * and spends seconds on millions of nested values. Faults of syntax are left to it.
 */
function checkOutline(json: string): void {
  const open: (Set<string> | 'array')[] = [];
  let [stringStart, stringEnd] = [0, 0];
  for (let i = 0; i < json.length; i++) {
    const character = json[i];
    if (character === '"') {
      stringStart = i++;
      while (i < json.length && json[i] !== '"') i += json[i] === '\\' ? 2 : 1;
      stringEnd = i + 1;
    } else if (character === '{' || character === '[') {
      if (open.at(-1) === 'array' || (character === '{' && open.length === 2)) {
        refuseFile('the header nests too deeply to be a list of tensors');
      }
      open.push(character === '{' ? new Set() : 'array');
    } else if (character === '}' || character === ']') {
      open.pop();
      if (open.length === 0) return;
    } else if (character === ':') {
      const keys = open.at(-1);
      if (!(keys instanceof Set)) return;
      const key: string = JSON.parse(json.slice(stringStart, stringEnd));
      if (keys.has(key)) refuseFile(`the header has a duplicate name, ${quote(key)}`);
      checkNameCount(keys.add(key).size);
    }
  }
}

function parseJson(header: Uint8Array): Record<string, unknown> {
  try {
    const json = decodeUtf8(header);
    checkOutline(json);
    return JSON.parse(json);
  } catch (error) {
    if (error instanceof OpError) throw error;
    return refuseFile(`the header is not JSON in UTF-8, or its length is wrong: ${quote(String(error))}`);
  }
}

function parseEntry(name: string, fields: unknown): Entry {
  const { dtype, shape, data_offsets: offsets } = Object(fields) as Record<string, unknown>;
  const refuse = (fault: string): never => refuseFile(`tensor ${quote(name)} ${fault}`);
  if (typeof dtype !== 'string') return refuse('has no dtype');
  if (!isShape(shape)) return refuse(`needs a shape of at most ${MAX_RANK} integers, none negative`);
  if (!isShape(offsets) || offsets.length !== 2 || offsets[0] > offsets[1]) {
    return refuse('needs data_offsets of two integers, 0 <= begin <= end');
  }
  const [begin, end] = offsets;
  const type = TYPES.get(dtype);
  if (type && byteLength(type, shape) !== end - begin) {
    const needs = `${dtype} ${formatShape(shape)}, which is ${byteLength(type, shape)} bytes`;
    refuse(`is ${needs}, but its data_offsets span ${end - begin}`);
  }
  return { name, dtype, shape, begin, end };
}

/** The length of the data, which the entries must cover with no overlap and no gap. */
function coveredLength(entries: readonly Entry[]): number {
  let last = { name: '', end: 0 };
  for (const entry of entries.toSorted((a, b) => a.begin - b.begin || a.end - b.end)) {
    if (entry.begin < last.end) refuseFile(`tensors ${quote(last.name)} and ${quote(entry.name)} overlap`);
    if (entry.begin > last.end) {
      refuseFile(
        `the data_offsets leave a gap of ${entry.begin - last.end} bytes before ${quote(entry.name)}`,
      );
    }
    last = entry;
  }
  return last.end;
}

/** Checks the whole header against the file, and touches no tensor's bytes. */
export function parseFile(file: Uint8Array): Contents {
  const dataStart = LENGTH_BYTES + headerLength(file);
  const fields = parseJson(file.subarray(LENGTH_BYTES, dataStart));
  const metadata = fields[METADATA] ?? {};
  if (!isTextRecord(metadata)) refuseFile(`the header's ${METADATA} must map names to strings`);
  const names = Object.keys(fields).filter((name) => name !== METADATA);
  const entries = names.map((name) => parseEntry(name, fields[name]));
  checkEndsAt(file, dataStart + coveredLength(entries));
  return { entries, metadata, data: file.subarray(dataStart) };
}

/** Everything before the data, padded to a multiple of 8 bytes. */
export function encodeHeader(entries: readonly Entry[], metadata?: Record<string, string>): Uint8Array {
  // Joined by hand, since an object would move names such as '0' to the front.
  const fields = entries.map(
    ({ name, dtype, shape, begin, end }) =>
      `${JSON.stringify(name)}:${JSON.stringify({ dtype, shape, data_offsets: [begin, end] })}`,
  );
  if (metadata) fields.unshift(`"${METADATA}":${JSON.stringify(metadata)}`);
  checkNameCount(Math.max(fields.length, Object.keys(metadata ?? {}).length));
  const json = encodeUtf8(`{${fields.join(',')}}`);
  const length = Math.ceil(json.length / 8) * 8;
  checkHeaderLength(length, MAX_HEADER_BYTES);
  const header = new Uint8Array(LENGTH_BYTES + length).fill(0x20);
  new DataView(header.buffer).setBigUint64(0, BigInt(length), true);
  header.set(json, LENGTH_BYTES);
  return header;
}
