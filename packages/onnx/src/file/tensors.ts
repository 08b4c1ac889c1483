/** From a stored tensor to its values, on the host or on a device. */
import { WireType } from '@bufbuild/protobuf/wire';
import { type ArrayOf, type Device, type DType, OpError, type Tensor } from '@visionops/core';
import { checkSize, formatShape } from '@visionops/core/operator';
import { concat } from '@visionops/rearrange';
import { quoted, refuseModel } from '../errors.js';
import { MAX_RANK, refuseSize } from '../limits.js';
import type { Work } from '../turns.js';
import { ARRAY_TYPES, elementCount } from '../values.js';
import { Fields } from './fields.js';
import { dtypeOf, type TensorProto } from './proto.js';

/** What goes to the device in one call: a few milliseconds of copying, even into untouched memory. */
const UPLOAD_BYTES = 8 * 2 ** 20;
const VALUES_PER_PAUSE = 2 ** 14;

type List = readonly [field: number, wireType: WireType, read: (field: Fields) => number | bigint];

const INT32_DATA: List = [5, WireType.Varint, (field) => field.int32()];
const LISTS: Readonly<Partial<Record<DType, List>>> = {
  float32: [4, WireType.Bit32, (field) => field.float()],
  int64: [7, WireType.Varint, (field) => field.int64()],
  float64: [10, WireType.Bit64, (field) => field.double()],
};

/** Of a tensor whose type is known to be supported. */
export function storedType({ dataType }: TensorProto): DType {
  return dtypeOf(dataType) as DType;
}

export function byteLengthOf(tensor: TensorProto): number {
  return elementCount(tensor.dims) * ARRAY_TYPES[storedType(tensor)].BYTES_PER_ELEMENT;
}

function refuseLength({ name, dims }: TensorProto, found: string): never {
  return refuseModel(`tensor ${quoted(name)} is declared as ${formatShape(dims)}, but holds ${found}`);
}

/** Refuses sizes that the tensor's bytes do not back, before anything is allocated for them. */
export function checkStored(tensor: TensorProto, raw: Uint8Array | undefined = tensor.raw): void {
  const { name, dims, message, external } = tensor;
  if (dims.length > MAX_RANK) refuseSize(`tensor ${quoted(name)} has more than ${MAX_RANK} dimensions`);
  if (dims.some((size) => size < 0)) refuseModel(`tensor ${quoted(name)} has a negative size`);
  checkSize(`tensor ${quoted(name)}`, dims);
  if (raw && raw.length !== byteLengthOf(tensor)) refuseLength(tensor, `${raw.length} bytes`);
  if (!raw && !external && elementCount(dims) > message.length) refuseLength(tensor, 'fewer values');
}

/** The little-endian bytes of a tensor that lists its values one by one. */
export function* unlist(tensor: TensorProto): Work<Uint8Array> {
  const dtype = storedType(tensor);
  const [number, wireType, read] = LISTS[dtype] ?? INT32_DATA;
  const values = new ARRAY_TYPES[dtype](elementCount(tensor.dims));
  const fields = new Fields(tensor.message);
  let count = 0;
  try {
    while (fields.next()) {
      if (fields.number !== number) {
        fields.skip();
        continue;
      }
      for (const value of fields.numbers(wireType, read)) {
        values[count] = value;
        count++;
        if (count % VALUES_PER_PAUSE === 0) yield;
      }
    }
  } catch (cause) {
    throw new OpError('INVALID_ARGUMENT', `the values of tensor ${quoted(tensor.name)} are damaged`, {
      cause,
    });
  }
  if (count !== values.length) refuseLength(tensor, `${count} values`);
  return new Uint8Array(values.buffer);
}

/** `bytes` as `dtype`, which they must be aligned for. */
export function arrayOf(dtype: DType, bytes: Uint8Array): ArrayOf<DType> {
  if (dtype === 'bool') return bytes.map((byte) => Number(byte !== 0));
  const Type = ARRAY_TYPES[dtype];
  return new Type(bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.length / Type.BYTES_PER_ELEMENT);
}

/** Copies stored tensors to a device, the large ones in parts. */
export class Uploader {
  readonly #device: Device;
  /** Protobuf aligns nothing, but a typed array must be aligned. */
  #staging: Uint8Array = new Uint8Array(0);

  constructor(device: Device) {
    this.#device = device;
  }

  *upload(tensor: TensorProto, bytes: Uint8Array): Work<Tensor> {
    const parts: Tensor[] = [];
    try {
      do {
        const start = parts.length * UPLOAD_BYTES;
        parts.push(this.#part(storedType(tensor), bytes.subarray(start, start + UPLOAD_BYTES)));
        yield;
      } while (parts.length * UPLOAD_BYTES < bytes.length);
      return this.#device.scope(() => (parts.length > 1 ? concat(parts) : parts[0]).reshape(tensor.dims));
    } finally {
      for (const part of parts) part.dispose();
    }
  }

  #part(dtype: DType, bytes: Uint8Array): Tensor {
    const isAligned = bytes.byteOffset % ARRAY_TYPES[dtype].BYTES_PER_ELEMENT === 0;
    const values = arrayOf(dtype, isAligned ? bytes : this.#staged(bytes));
    return this.#device.tensor(values, [values.length], dtype);
  }

  #staged(bytes: Uint8Array): Uint8Array {
    if (this.#staging.length < bytes.length) this.#staging = new Uint8Array(UPLOAD_BYTES);
    this.#staging.set(bytes);
    return this.#staging.subarray(0, bytes.length);
  }
}
