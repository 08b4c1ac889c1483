/** What the file formats share: their bytes, their text, and knowing a file of another kind. */
import { OpError, type Tensor } from '@visionops/core';
import type { Shape } from '@visionops/core/operator';
import { checkTensor, classOf, refuseArgument } from './arguments.js';
import { withMemory } from './elements.js';

// Node and browsers both have these, but the language's own types do not.
declare const TextDecoder: new (label: string, options: object) => { decode(bytes: Uint8Array): string };
declare const TextEncoder: new () => { encode(text: string): Uint8Array };

/** A file's contents: an `ArrayBuffer`, or a view such as a `Uint8Array` or Node's `Buffer`. */
export type Bytes = ArrayBufferLike | ArrayBufferView;

/** NumPy's own limit. */
export const MAX_RANK = 64;

/** A plain view, since a Buffer's `slice` does not copy. */
export function bytesOf(source: Bytes, name = 'bytes'): Uint8Array {
  const isView = ArrayBuffer.isView(source);
  if (!isView && !classOf(source).endsWith('ArrayBuffer')) {
    refuseArgument(name, "a file's contents, in a Uint8Array or an ArrayBuffer", source);
  }
  // A detached buffer reports no bytes, and refuses new views.
  if (source.byteLength === 0) return new Uint8Array(0);
  return isView
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
}

export function encodeUtf8(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

/** Throws on bytes that are not UTF-8. */
export function decodeUtf8(bytes: Uint8Array): string {
  // A copy, since browsers do not decode shared memory.
  return new TextDecoder('utf-8', { fatal: true }).decode(bytes.slice());
}

/** One character per byte, for a few thousand bytes at most. */
export function decodeLatin1(bytes: Uint8Array): string {
  return String.fromCharCode(...bytes);
}

export function littleEndian(bytes: Uint8Array): number {
  return bytes.reduceRight((number, byte) => number * 256 + byte, 0);
}

export function isShape(value: unknown): value is Shape {
  const isSize = (size: number): boolean => Number.isSafeInteger(size) && size >= 0;
  return Array.isArray(value) && value.length <= MAX_RANK && value.every(isSize);
}

export function checkSavable(name: string, tensor: Tensor): void {
  checkTensor(name, tensor);
  if (isShape(tensor.shape)) return;
  throw new OpError('TOO_LARGE', `${name} has more than the ${MAX_RANK} dimensions that a file can hold`);
}

/** `header`, and room for the data after it. */
export function newFile(header: Uint8Array, dataLength: number): Uint8Array<ArrayBuffer> {
  const file = withMemory(() => new Uint8Array(header.length + dataLength));
  file.set(header);
  return file;
}

export function refuseFile(message: string): never {
  throw new OpError('INVALID_ARGUMENT', message);
}

/** Refuses a file that ends before byte `end`, which `part` needs. */
export function checkReaches(file: Uint8Array, end: number, part: string): void {
  if (file.length >= end) return;
  refuseFile(`the file is truncated, or its header is wrong: ${part} needs ${end} bytes, got ${file.length}`);
}

/** Refuses a file that does not end with its data. */
export function checkEndsAt(file: Uint8Array, end: number): void {
  checkReaches(file, end, 'the data');
  if (file.length === end) return;
  refuseFile(
    `the header accounts for ${end} bytes, but the file has ${file.length}: the header is wrong, the file ` +
      "was changed as text, or this is a view's whole .buffer",
  );
}

export function checkHeaderLength(length: number, limit: number): void {
  if (length > limit) throw new OpError('TOO_LARGE', `the header has ${length} bytes; the limit is ${limit}`);
}

const UTF8_BYTE_ORDER_MARK = /^\xef\xbb\xbf/;
const RESAVE = 'in Python, save the tensors with safetensors.torch.save_file';

/** What is often passed by mistake, known by its first bytes. The first match counts. */
const OTHER_FILES: readonly (readonly [start: RegExp, description: string])[] = [
  [/^$/, 'empty'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer; fetch the real file with git lfs pull'],
  [/^\x93NUMPY/, 'a .npy file; use loadNpy'],
  [/^.{4}\0{4}\{"/s, 'a safetensors file; use loadSafetensors'],
  [/^PK\cC\cD.*\.npy/s, 'a .npz archive; use loadNpz'],
  [/^PK\cC\cD.*(\.pkl|\/data\/\d)/s, `a PyTorch checkpoint (.pt, .pth), which is a zipped pickle; ${RESAVE}`],
  [/^PK(\cC\cD|\cE\cF)/, 'a zip archive; unzip it first'],
  [/^\x80[\cB-\cE]/, `a Python pickle, such as an old .pt or .pth; ${RESAVE}`],
  // biome-ignore lint/suspicious/noControlCharactersInRegex: gzip's magic number has one
  [/^\x1f\x8b/, 'gzip data; decompress it first'],
  [/^\x89HDF/, 'an HDF5 file (.h5); in Python, save the arrays with safetensors.numpy.save_file'],
  [/^(\xff\xfe|\xfe\xff|\xef\xbf\xbdNUMPY)/, 'a file that was re-encoded as text; copy it again, as binary'],
  [/^\s*<[!?a-z]/i, "an HTML or XML page, perhaps a server's error; check the address"],
  [/^\s*\{\s*"/, "JSON, perhaps a server's error, or an index for loadShardedSafetensors"],
  [/^[\s -~]{8,}$/, "plain text, perhaps a server's error"],
];

/** Refuses a file that is not in `format`, and says what it is instead. */
export function refuseFormat(file: Uint8Array, format: string, otherwise: string): never {
  const start = decodeLatin1(file.subarray(0, 256)).replace(UTF8_BYTE_ORDER_MARK, '');
  const other = OTHER_FILES.find(([pattern]) => pattern.test(start));
  const unknown = file.length <= 8 ? `it is truncated to ${file.length} bytes` : otherwise;
  return refuseFile(`not a ${format} file: ${other ? `it is ${other[1]}` : unknown}`);
}
