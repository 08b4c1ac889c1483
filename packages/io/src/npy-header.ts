/** A .npy file is a magic string, a version, a length, a Python dict of that length, and the array's bytes. */
import { OpError } from '@visionops/core';
import type { Shape } from '@visionops/core/operator';
import { quote } from './arguments.js';
import { byteLength, bytesPerElement, type ElementType } from './elements.js';
import {
  checkEndsAt,
  checkHeaderLength,
  checkReaches,
  decodeLatin1,
  isShape,
  littleEndian,
  MAX_RANK,
  refuseFile,
  refuseFormat,
} from './file.js';

const MAGIC = '\x93NUMPY';
const VERSION_END = MAGIC.length + 2;
/** NumPy's own limit. Only a structured array's header comes near it. */
const MAX_HEADER_BYTES = 10_000;
const ALIGNMENT = 64;

/** The bytes of the header's length, by version. 3.0 also allows UTF-8, which only field names need. */
const LENGTH_BYTES: Readonly<Record<string, number | undefined>> = { '1.0': 2, '2.0': 4, '3.0': 4 };

const CODES: Readonly<Record<Exclude<ElementType, 'bfloat16'>, string>> = {
  float64: 'f8',
  float32: 'f4',
  float16: 'f2',
  int64: 'i8',
  int32: 'i4',
  int16: 'i2',
  int8: 'i1',
  uint32: 'u4',
  uint16: 'u2',
  uint8: 'u1',
  bool: 'b1',
};

const UNSUPPORTED_KINDS: Readonly<Record<string, string | undefined>> = {
  O: 'an object array, which is a pickle',
  V: 'raw bytes, as NumPy saves bfloat16',
  U: 'strings',
  S: 'strings',
  c: 'complex numbers',
  M: 'dates',
  m: 'durations',
};

export interface Contents {
  readonly type: ElementType;
  readonly shape: Shape;
  readonly bigEndian: boolean;
  readonly fortranOrder: boolean;
  readonly data: Uint8Array;
}

function refuseDType(what: string): never {
  const remedy = "save plain numbers, such as float32, or leave it out of a .npz with the option 'only'";
  throw new OpError('DTYPE_MISMATCH', `unsupported dtype: ${what}; ${remedy}`);
}

function startsWithMagic(bytes: Uint8Array): boolean {
  return decodeLatin1(bytes.subarray(0, MAGIC.length)) === MAGIC;
}

/** The header's text, and where it ends. */
function readHeader(file: Uint8Array): [string, number] {
  if (!startsWithMagic(file)) refuseFormat(file, '.npy', "it does not start with NumPy's magic string");
  checkReaches(file, VERSION_END, 'the version');
  const version = file.subarray(MAGIC.length, VERSION_END).join('.');
  const start = VERSION_END + (LENGTH_BYTES[version] ?? refuseFile(`unknown .npy version ${version}`));
  const length = littleEndian(file.subarray(VERSION_END, start));
  checkReaches(file, start + length, 'the header');
  const text = decodeLatin1(file.subarray(start, start + Math.min(length, MAX_HEADER_BYTES)));
  if (/['"]descr['"]\s*:\s*\[/.test(text)) refuseDType('a structured array');
  checkHeaderLength(length, MAX_HEADER_BYTES);
  return [text.trim(), start + length];
}

/** One `'key': value,` whose value is a string, a word or a tuple. */
const FIELD = /\s*['"](\w+)['"]\s*:\s*('[^']*'|"[^"]*"|\w+|\([^()]*\))\s*(?:,\s*|$)/gy;

/** The source text of the three values. Writers other than NumPy order and quote them in their own ways. */
function parseFields(text: string): [descr: string, fortranOrder: string, shape: string] {
  const body = /^\{(.*)\}$/s.exec(text)?.[1] ?? '';
  const fields = [...body.matchAll(FIELD)];
  const [descr, order, shape] = ['descr', 'fortran_order', 'shape'].map(
    (key) => fields.find((field) => field[1] === key)?.[2] ?? '',
  );
  const isWhole = fields.length === 3 && fields.map(([source]) => source).join('') === body;
  if (!isWhole || !/^['"]/.test(descr) || !/^(True|False)$/.test(order) || !shape.startsWith('(')) {
    refuseFile(`the header must be a dict of descr, fortran_order and shape, got ${quote(text)}`);
  }
  return [descr.slice(1, -1), order, shape];
}

function parseType(descr: string): ElementType {
  const code = descr.replace(/^[<>|=]/, '');
  const type = Object.entries(CODES).find(([, known]) => known === code)?.[0] as ElementType | undefined;
  const kind = UNSUPPORTED_KINDS[code[0]];
  return type ?? refuseDType(kind ? `${quote(descr)} (${kind})` : quote(descr));
}

function parseShape(tuple: string): Shape {
  const sizes = tuple.slice(1, -1).split(',');
  if (sizes.at(-1)?.trim() === '') sizes.pop();
  // Python 2 wrote an L after a long integer.
  const shape = sizes.map((size) => Number(/^\s*(\d+)L?\s*$/.exec(size)?.[1]));
  if (isShape(shape)) return shape;
  return refuseFile(`the shape must be at most ${MAX_RANK} integers, none negative, got ${quote(tuple)}`);
}

/** Checks the header against the file, and touches none of the array's bytes. */
export function parseFile(file: Uint8Array): Contents {
  const [text, dataStart] = readHeader(file);
  const [descr, order, tuple] = parseFields(text);
  const type = parseType(descr);
  const shape = parseShape(tuple);
  const end = dataStart + byteLength(type, shape);
  if (startsWithMagic(file.subarray(end))) refuseFile('the file holds several arrays; save one to a file');
  checkEndsAt(file, end);
  const data = file.subarray(dataStart);
  return { type, shape, bigEndian: descr.startsWith('>'), fortranOrder: order === 'True', data };
}

/** Everything before the data, in version 1.0. */
export function encodeHeader(type: keyof typeof CODES, shape: Shape): Uint8Array {
  const descr = (bytesPerElement(type) === 1 ? '|' : '<') + CODES[type];
  const tuple = shape.length === 1 ? `${shape[0]},` : shape.join(', ');
  const dict = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${tuple}), }`;
  const start = VERSION_END + 2;
  const length = Math.ceil((start + dict.length + 1) / ALIGNMENT) * ALIGNMENT - start;
  const text = `${MAGIC}${String.fromCharCode(1, 0, length & 0xff, length >> 8)}${dict.padEnd(length - 1)}\n`;
  return Uint8Array.from(text, (character) => character.charCodeAt(0));
}
