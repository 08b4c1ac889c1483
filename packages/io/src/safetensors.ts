import { type Device, type DType, OpError, type Tensor } from '@visionops/core';
import {
  asCaller,
  checkSize,
  optional,
  type Parser,
  parseOptions,
  refuseOption,
  type Shape,
} from '@visionops/core/operator';
import { asAsyncCaller, checkDevice, classOf, quote, refuseArgument } from './arguments.js';
import { byteLength, download, type LoadSettings, type Stored, upload } from './elements.js';
import { type Bytes, bytesOf, checkSavable, newFile } from './file.js';
import { type Entry, encodeHeader, isTextRecord, METADATA, parseFile, TYPES } from './safetensors-header.js';
import { type LoadSafetensorsOptions, recordOf, select, selectionSchema } from './selection.js';

/** The options of `saveSafetensors`. */
export interface SaveSafetensorsOptions {
  /** Text to keep beside the tensors. */
  readonly metadata?: Readonly<Record<string, string>> | undefined;
}

/** What a safetensors file holds. */
export interface SafetensorsInfo {
  /** Each tensor's shape, and its dtype as the file spells it, such as `'BF16'`. */
  tensors: Record<string, { dtype: string; shape: Shape }>;
  /** Empty if the file has none. */
  metadata: Record<string, string>;
}

/** JSON would escape half of a surrogate pair, and other readers refuse that. */
const isUnicode = (text: string): boolean => !/\p{Surrogate}/u.test(text);

const parseMetadata: Parser<Record<string, string>> = (value, name) =>
  isTextRecord(value) && Object.entries(value).flat().every(isUnicode)
    ? value
    : refuseOption(name, 'an object of well-formed strings', value);

function locate({ name, dtype, shape, begin, end }: Entry, data: Uint8Array): Stored {
  const type = TYPES.get(dtype);
  if (!type) {
    const remedy = "convert it in Python, or leave it out with the option 'only'";
    const message = `tensor ${quote(name)} has the unsupported dtype ${quote(dtype)}; ${remedy}`;
    throw new OpError('DTYPE_MISMATCH', message);
  }
  checkSize(`tensor ${quote(name)}`, shape);
  return { type, shape, bytes: data.subarray(begin, end) };
}

export function uploadSafetensors(
  device: Device,
  file: Uint8Array,
  only: LoadSafetensorsOptions['only'],
  settings: LoadSettings,
): Record<string, Tensor> {
  const { entries, data } = parseFile(file);
  const chosen = select(entries, only, 'inspectSafetensors lists its tensors');
  const located = chosen.map((entry) => [entry.name, locate(entry, data)] as const);
  return device.scope(() =>
    recordOf(located.map(([name, stored]) => [name, upload(device, stored, settings)])),
  );
}

/** Copies the tensors of a safetensors file to `device`. A load that fails leaves no tensor behind. */
export function loadSafetensors<D extends DType = DType, Name extends string = string>(
  device: Device,
  bytes: Bytes,
  options?: LoadSafetensorsOptions<D, Name>,
): Record<NoInfer<Name>, Tensor<NoInfer<D>>> {
  return asCaller('loadSafetensors', () => {
    checkDevice(device);
    const { only, ...settings } = parseOptions(selectionSchema, options);
    return uploadSafetensors(device, bytesOf(bytes), only, settings);
  }) as Record<Name, Tensor<D>>;
}

/** The names, shapes, dtypes and metadata of a safetensors file, with no tensor loaded. */
export function inspectSafetensors(bytes: Bytes): SafetensorsInfo {
  const { entries, metadata } = asCaller('inspectSafetensors', () => parseFile(bytesOf(bytes)));
  return {
    tensors: recordOf(entries.map(({ name, dtype, shape }) => [name, { dtype, shape }])),
    metadata: recordOf(Object.entries(metadata)),
  };
}

function layOut(tensors: Readonly<Record<string, Tensor>>): Entry[] {
  const names = Object.keys(tensors).sort();
  for (const name of names) {
    if (name === METADATA || !isUnicode(name))
      refuseArgument('a name', `well-formed, and not ${METADATA}`, name);
    checkSavable(quote(name), tensors[name]);
  }
  const entries: Entry[] = [];
  for (const [dtype, type] of TYPES) {
    for (const name of names.filter((name) => tensors[name].dtype === type)) {
      const { shape } = tensors[name];
      const begin = entries.at(-1)?.end ?? 0;
      entries.push({ name, dtype, shape, begin, end: begin + byteLength(type, shape) });
    }
  }
  return entries;
}

/** A safetensors file of the tensors' values as of this call. */
export function saveSafetensors(
  tensors: Readonly<Record<string, Tensor>>,
  options?: SaveSafetensorsOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  return asAsyncCaller('saveSafetensors', async () => {
    if (classOf(tensors) !== 'Object') refuseArgument('tensors', 'an object of tensors by name', tensors);
    const { metadata } = parseOptions({ metadata: optional(parseMetadata) }, options);
    const entries = layOut(tensors);
    const header = encodeHeader(entries, metadata);
    const file = newFile(header, entries.at(-1)?.end ?? 0);
    await Promise.all(entries.map(({ name, begin }) => download(tensors[name], file, header.length + begin)));
    return file;
  });
}
