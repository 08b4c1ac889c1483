/** From a stored tensor to its values, on the host or on a device. */
import { WireType } from '@bufbuild/protobuf/wire';
import { type ArrayOf, type Device, type DType, OpError, type Tensor } from '@visionops/core';
import { checkSize, formatShape, type Shape } from '@visionops/core/operator';
import { backendOf, bufferOf, tensorOn } from '@visionops/core/plugin';
import { concat } from '@visionops/rearrange';
import { quoted, refuseModel } from '../errors.js';
import { MAX_RANK, refuseSize } from '../limits.js';
import type { Work } from '../turns.js';
import { ARRAY_TYPES, elementCount } from '../values.js';
import { Fields } from './fields.js';
import { dtypeOf, type GraphProto, type TensorProto } from './proto.js';

/** What goes to the device in one call: a few milliseconds of copying, even into untouched memory. */
const UPLOAD_BYTES = 8 * 2 ** 20;
const VALUES_PER_PAUSE = 2 ** 14;
const NO_BYTES = /* @__PURE__ */ new Uint8Array(0);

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

/** Straight from the file. Protobuf aligns nothing, so `device.tensor` would need a copy in a typed array first. */
function tensorFrom(device: Device, bytes: Uint8Array, shape: Shape, dtype: DType): Tensor {
  const backend = backendOf(device);
  const tensor = tensorOn(device, shape, dtype, (length) => backend.alloc(length));
  try {
    backend.write(bufferOf(tensor), dtype === 'bool' ? (arrayOf(dtype, bytes) as Uint8Array) : bytes);
    return tensor;
  } catch (error) {
    tensor.dispose();
    throw error;
  }
}

/** Copies a stored tensor to a device, in parts if it is large. */
export function* upload(device: Device, tensor: TensorProto, bytes: Uint8Array): Work<Tensor> {
  const dtype = storedType(tensor);
  if (bytes.length <= UPLOAD_BYTES) return tensorFrom(device, bytes, tensor.dims, dtype);
  const parts: Tensor[] = [];
  try {
    for (let start = 0; start < bytes.length; start += UPLOAD_BYTES) {
      const part = bytes.subarray(start, start + UPLOAD_BYTES);
      parts.push(tensorFrom(device, part, [part.length / ARRAY_TYPES[dtype].BYTES_PER_ELEMENT], dtype));
      yield;
    }
    return device.scope(() => concat(parts).reshape(tensor.dims));
  } finally {
    for (const part of parts) part.dispose();
  }
}

/** Lets go of the file, which a tensor's bytes are a view of. */
function detach(tensor: TensorProto, keepsValues = false): void {
  tensor.raw = keepsValues ? tensor.raw?.slice() : undefined;
  tensor.message = keepsValues ? tensor.message.slice() : NO_BYTES;
}

/** Detaches every tensor of a graph, once those that nodes read are on the device. A fill value is needed later. */
export function detachAll({ initializers, nodes }: GraphProto): void {
  for (const tensor of initializers) detach(tensor);
  for (const { operator, attributes } of nodes) {
    for (const { tensor, graph } of attributes.values()) {
      if (tensor) detach(tensor, operator !== 'Constant' && elementCount(tensor.dims) === 1);
      if (graph) detachAll(graph);
    }
  }
}
