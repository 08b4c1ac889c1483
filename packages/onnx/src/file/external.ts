/** Weights that a model keeps in other files. */
import { OpError } from '@visionops/core';
import { quoted, refuseModel } from '../errors.js';
import { refuseSize } from '../limits.js';
import { type Bytes, placeholderIn, viewOf } from './other-files.js';
import type { TensorProto } from './proto.js';
import { byteLengthOf } from './tensors.js';

/** Gives the contents of the file at `location`, which is relative to the model's folder. */
export type ExternalData = (location: string) => Bytes | PromiseLike<Bytes>;

/** Tensors may share bytes, but a small file must not fill the device. */
const MAX_REUSE = 4;

/** The callback may take a location for a POSIX path, a Windows path or a URL. */
function staysInFolder(location: string): boolean {
  const path = location.replace(/%[0-7][0-9a-f]/gi, decodeURIComponent);
  // PyTorch names files after its tensors, such as onnx::Conv_12.
  const isAbsolute = /^[/\\]|^(?!onnx::)[a-z][a-z0-9+.-]*:/i.test(path);
  const climbs = path.split(/[/\\?#]/).some((part) => /^\.\.[. ]*$/.test(part));
  // A URL parser drops these, and so would see another path than was checked.
  const hasBlanks = /\p{Cc}/u.test(path) || path !== path.trim();
  return path !== '' && !isAbsolute && !climbs && !hasBlanks;
}

export function locationOf({ name, external }: TensorProto): string {
  const location = external?.get('location') ?? '';
  if (staysInFolder(location)) return location;
  const rule = "which is absolute or leaves the model's folder";
  return refuseModel(`tensor ${quoted(name)} has the external location ${quoted(location)}, ${rule}`);
}

async function fetchFile(location: string, externalData: ExternalData | undefined): Promise<Uint8Array> {
  const missing = `the external file ${quoted(location)} is missing`;
  if (!externalData) refuseModel(`${missing}: pass { externalData: (location) => bytes } to supply it`);
  let bytes: Bytes | undefined;
  try {
    bytes = await externalData(location);
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new OpError('INVALID_ARGUMENT', `${missing}: ${reason}`, { cause });
  }
  if (!bytes) refuseModel(`${missing}: externalData gave ${bytes}`);
  return viewOf(`what externalData gives for ${quoted(location)}`, bytes);
}

function partOf(file: Uint8Array, tensor: TensorProto): Uint8Array {
  const { name, external } = tensor;
  const offset = Number(external?.get('offset') ?? 0);
  const length = Number(external?.get('length') ?? byteLengthOf(tensor));
  if (![offset, length].every((value) => Number.isSafeInteger(value) && value >= 0))
    refuseModel(`tensor ${quoted(name)} has an external offset or length that is no size`);
  if (offset + length <= file.length) return file.subarray(offset, offset + length);
  const needs = `tensor ${quoted(name)} needs ${offset + length} bytes, but it has ${file.length}`;
  return refuseModel(`the external file ${quoted(locationOf(tensor))} is truncated: ${needs}`);
}

/** The bytes of each external one of `tensors`. No file is asked for twice, or before all locations are checked. */
export async function readExternal(
  tensors: readonly TensorProto[],
  externalData: ExternalData | undefined,
): Promise<Map<TensorProto, Uint8Array>> {
  const users = new Map<string, TensorProto[]>();
  for (const tensor of tensors.filter(({ external }) => external)) {
    const location = locationOf(tensor);
    if (!users.has(location)) users.set(location, []);
    users.get(location)?.push(tensor);
  }
  const parts = new Map<TensorProto, Uint8Array>();
  for (const [location, stored] of users) {
    const file = await fetchFile(location, externalData);
    const used = stored.reduce((sum, tensor) => sum + byteLengthOf(tensor), 0);
    const placeholder = used > 0 && placeholderIn(file);
    if (placeholder) refuseModel(`the external file ${quoted(location)} is ${placeholder}`);
    for (const tensor of stored) parts.set(tensor, partOf(file, tensor));
    if (used > MAX_REUSE * file.length)
      refuseSize(`the tensors in ${quoted(location)} take more than ${MAX_REUSE} times its size`);
  }
  return parts;
}
