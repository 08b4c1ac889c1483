/** Says what a file is, when it is not what was asked for. */
import { OpError } from '@visionops/core';
import { refuseModel } from '../errors.js';

/** A file's contents: an `ArrayBuffer`, or a view such as a `Uint8Array` or Node's `Buffer`. */
export type Bytes = ArrayBufferLike | ArrayBufferView;

/** A plain view, since a Buffer's `slice` does not copy. */
export function viewOf(name: string, source: Bytes): Uint8Array {
  const isView = ArrayBuffer.isView(source);
  const kind = Object.prototype.toString.call(source).slice(8, -1);
  if (!isView && !kind.endsWith('ArrayBuffer')) {
    const expected = "a file's contents, in a Uint8Array or an ArrayBuffer";
    throw new OpError('INVALID_ARGUMENT', `${name} must be ${expected}, got ${kind}`);
  }
  // A detached buffer reports no bytes, and refuses new views.
  if (source.byteLength === 0) return new Uint8Array(0);
  return isView
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
}

type Signatures = readonly (readonly [start: RegExp, description: string])[];

/** What a failed download leaves in a file's place. */
const PLACEHOLDERS: Signatures = [
  [/^$/, 'empty'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer; fetch the real file with git lfs pull'],
  [
    /^\s*<(!doctype|html|head|body|\?xml)/i,
    "an HTML or XML page, perhaps a server's error; check the address",
  ],
];

const OTHER_FORMATS: Signatures = [
  [/^PK\cC\cD/, 'a zip archive, as a PyTorch checkpoint is; unzip it, or export with torch.onnx.export'],
  [/^\x80[\cB-\cE]/, 'a Python pickle, such as an old .pt or .pth; export with torch.onnx.export'],
  [/^.{4}\0{4}\{"/s, 'a safetensors file, which holds weights but no graph'],
  [/^.{4}TFL3/s, 'a TensorFlow Lite model; convert it with tf2onnx'],
  [/^.{4}ORTM/s, "in onnxruntime's own .ort format; use the .onnx file that it was made from"],
  // biome-ignore lint/suspicious/noControlCharactersInRegex: gzip's magic number has one
  [/^\x1f\x8b/, 'gzip data; decompress it first'],
  [/^[\s -~]{8,}$/, "plain text, perhaps a server's error"],
];

function recognise(file: Uint8Array, signatures: Signatures): string | undefined {
  const start = String.fromCharCode(...file.subarray(0, 256)).replace(/^\xef\xbb\xbf/, '');
  return signatures.find(([pattern]) => pattern.test(start))?.[1];
}

export function placeholderIn(file: Uint8Array): string | undefined {
  return recognise(file, PLACEHOLDERS);
}

/** Every writer puts ir_version first. */
const IR_VERSION_TAG = 0x08;

/** Refuses a file that did not decode, for `reason`. */
export function refuseFile(file: Uint8Array, reason: string): never {
  const other = placeholderIn(file) ?? recognise(file, OTHER_FORMATS);
  if (other) refuseModel(`not an ONNX model: the file is ${other}`);
  if (file[0] !== IR_VERSION_TAG) refuseModel(`not an ONNX model: ${reason}`);
  return refuseModel(`the file is truncated or damaged, at ${file.length} bytes: ${reason}`);
}
