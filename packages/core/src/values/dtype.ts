import { classOf, OpError, refuse } from './errors.js';
import { toFloat16 } from './float16.js';

interface Arrays {
  float32: Float32Array;
  float64: Float64Array;
  float16: Uint16Array;
  int8: Int8Array;
  int32: Int32Array;
  int64: BigInt64Array;
  uint8: Uint8Array;
  bool: Uint8Array;
}

/** A tensor's element type. Later releases may add more. */
export type DType = 'float32' | 'float64' | 'float16' | 'int8' | 'int32' | 'int64' | 'uint8' | 'bool';

/** The dtypes with fractions, which are those that have gradients. */
export type FloatDType = 'float32' | 'float64' | 'float16';

/** The typed array that carries a dtype. float16 travels as bits. */
export type ArrayOf<D extends DType> = Arrays[D];

/** A `Float16Array`, on runtimes that have one. */
export interface NativeFloat16Array extends ArrayBufferView, ArrayLike<number> {
  readonly [Symbol.toStringTag]: 'Float16Array';
}

/** What a tensor of dtype `D` can be filled from. */
export type TensorData<D extends DType> =
  | ArrayOf<D>
  | readonly number[]
  | (D extends 'int64' ? readonly bigint[] : D extends 'float16' ? NativeFloat16Array : never)
  | (D extends 'bool' ? readonly boolean[] : never);

export const ARRAY_TYPES = {
  float32: Float32Array,
  float64: Float64Array,
  float16: Uint16Array,
  int8: Int8Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  bool: Uint8Array,
} as const;

/** Uint16Array is left out: it means float16 bits only when the caller says so. */
const IMPLIED_DTYPES: Readonly<Record<string, DType | undefined>> = {
  Array: 'float32',
  Float32Array: 'float32',
  Float64Array: 'float64',
  Float16Array: 'float16',
  Int8Array: 'int8',
  Uint8Array: 'uint8',
  Int32Array: 'int32',
  BigInt64Array: 'int64',
};

export function checkDType(name: string, dtype: unknown): DType {
  if (typeof dtype === 'string' && Object.hasOwn(ARRAY_TYPES, dtype)) return dtype as DType;
  return refuse('DTYPE_MISMATCH', name, `one of ${Object.keys(ARRAY_TYPES).join(', ')}`, dtype);
}

export function checkData(data: unknown): asserts data is ArrayLike<unknown> {
  if (Array.isArray(data) || (ArrayBuffer.isView(data) && 'length' in data))
    return checkAttached('data', data as ArrayLike<unknown>);
  refuse('INVALID_ARGUMENT', 'data', 'a typed array or an array of numbers', data);
}

/** The dtype of `data` when the caller names none. */
export function impliedDType(data: ArrayLike<unknown>): DType {
  const expected = "the typed array of a dtype (a Uint16Array of float16 bits needs the dtype 'float16')";
  return IMPLIED_DTYPES[classOf(data)] ?? refuse('DTYPE_MISMATCH', 'data', expected, data);
}

export function checkArrayType(name: string, array: unknown, dtype: DType): void {
  const expected = ARRAY_TYPES[dtype].name;
  if (classOf(array) !== expected) refuse('DTYPE_MISMATCH', name, `${expected} for ${dtype}`, array);
}

/** Runs `allocate`, and gives a failed allocation its code. */
export function allocating<T>(allocate: () => T): T {
  try {
    return allocate();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new OpError('OUT_OF_MEMORY', `out of memory (${error.message})`, { cause: error });
  }
}

export function bytesOf(array: ArrayBufferView): Uint8Array {
  const { buffer, byteOffset, byteLength } = array;
  try {
    return new Uint8Array(buffer, byteOffset, byteLength);
  } catch (cause) {
    const limit = "more than this engine's longest Uint8Array (4 GiB in Node 20)";
    throw new OpError('TOO_LARGE', `the values take ${byteLength} bytes, ${limit}`, { cause });
  }
}

/** A typed array that has lost its memory claims to be empty, and only its methods say otherwise. */
export function checkAttached(name: string, array: ArrayLike<unknown>): void {
  if (array.length > 0) return;
  try {
    (array as Uint8Array).at(0);
  } catch {
    throw new OpError('INVALID_ARGUMENT', `${name} is on a buffer that is detached or has shrunk`);
  }
}

export function fits(value: unknown, dtype: DType): boolean {
  if (typeof value === 'bigint') return dtype === 'int64' && BigInt.asIntN(64, value) === value;
  if (dtype === 'bool') return value === 0 || value === 1 || typeof value === 'boolean';
  if (typeof value !== 'number') return false;
  if (dtype === 'uint8') return (value & 0xff) === value;
  if (dtype === 'int8') return (value << 24) >> 24 === value;
  if (dtype === 'int32') return (value | 0) === value;
  return dtype !== 'int64' || Number.isSafeInteger(value);
}

function checkValues(values: readonly unknown[] | Uint8Array, dtype: DType): void {
  const bad = values.findIndex((value) => !fits(value, dtype));
  if (bad >= 0) refuse('INVALID_ARGUMENT', `data[${bad}]`, `a number that ${dtype} can hold`, values[bad]);
}

function fromValues(values: readonly number[], dtype: DType): ArrayOf<DType> {
  checkValues(values, dtype);
  if (dtype === 'float16') return toFloat16(values);
  if (dtype === 'int64') return BigInt64Array.from(values, BigInt);
  return new ARRAY_TYPES[dtype](values);
}

/** The bytes of `data` as `dtype`. A typed array is never converted or reinterpreted. */
export function encode(data: ArrayLike<unknown>, dtype: DType): Uint8Array {
  if (Array.isArray(data)) return bytesOf(allocating(() => fromValues(data, dtype)));
  if (IMPLIED_DTYPES[classOf(data)] !== dtype) checkArrayType('data', data, dtype);
  if (dtype === 'bool') checkValues(data as Uint8Array, dtype);
  return bytesOf(data as ArrayOf<DType>);
}
