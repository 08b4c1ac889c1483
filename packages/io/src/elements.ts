/** The element types of files and other libraries, and how each becomes a tensor's. */
import {
  type ArrayOf,
  type Device,
  type DType,
  type FloatDType,
  fromFloat16,
  OpError,
  type Tensor,
  toFloat16,
} from '@visionops/core';
import {
  elementCount,
  FLOAT_DTYPES,
  flag,
  type OptionSchema,
  oneOf,
  optional,
  type Parser,
  type Shape,
} from '@visionops/core/operator';

/** Each type's array, and the dtype that it loads as, which holds all of its values. */
const ELEMENTS = {
  float64: { array: Float64Array, dtype: 'float64' },
  float32: { array: Float32Array, dtype: 'float32' },
  float16: { array: Uint16Array, dtype: 'float16' },
  bfloat16: { array: Uint16Array, dtype: 'float32' },
  int64: { array: BigInt64Array, dtype: 'int64' },
  int32: { array: Int32Array, dtype: 'int32' },
  int16: { array: Int16Array, dtype: 'int32' },
  int8: { array: Int8Array, dtype: 'int8' },
  uint32: { array: Uint32Array, dtype: 'int64' },
  uint16: { array: Uint16Array, dtype: 'int32' },
  uint8: { array: Uint8Array, dtype: 'int32' },
  bool: { array: Uint8Array, dtype: 'int8' },
} as const;

export type ElementType = keyof typeof ELEMENTS;

/** The options that every loader takes. */
export interface LoadOptions<D extends DType = DType> {
  /** Converts the values to this float dtype, integers too, rounding to nearest. By default none is changed. */
  readonly dtype?: (D & FloatDType) | undefined;
  /** Loads uint8 and bool as themselves, and not as int32 and int8. Default false. */
  readonly keepBytes?: boolean | undefined;
}

/** `LoadOptions`, parsed. */
export interface LoadSettings {
  readonly dtype: FloatDType | undefined;
  readonly keepBytes: boolean;
}

export const dtypeOption: Parser<FloatDType | undefined> = optional(oneOf(...FLOAT_DTYPES));

export const loadSchema: OptionSchema<LoadSettings> = {
  dtype: dtypeOption,
  keepBytes: optional(flag, false),
};

/** Dense, row-major, little-endian elements. */
export interface Stored {
  readonly type: ElementType;
  readonly shape: Shape;
  readonly bytes: Uint8Array;
}

export function isElementType(name: unknown): name is ElementType {
  return typeof name === 'string' && Object.hasOwn(ELEMENTS, name);
}

export function arrayNameOf(type: ElementType): string {
  return ELEMENTS[type].array.name;
}

export function bytesPerElement(type: ElementType): number {
  return ELEMENTS[type].array.BYTES_PER_ELEMENT;
}

export function byteLength(type: ElementType, shape: Shape): number {
  return elementCount(shape) * bytesPerElement(type);
}

/** Runs `allocate`, and gives a failed allocation its code. */
export function withMemory<T>(allocate: () => T): T {
  try {
    return allocate();
  } catch (cause) {
    throw cause instanceof RangeError ? new OpError('OUT_OF_MEMORY', cause.message, { cause }) : cause;
  }
}

/** Aligned `bytes` as the array of `type`, on the same memory. */
function viewAs(type: ElementType, bytes: Uint8Array): ArrayLike<number | bigint> {
  const length = bytes.length / bytesPerElement(type);
  return new ELEMENTS[type].array(bytes.buffer as ArrayBuffer, bytes.byteOffset, length);
}

/** A typed array's own `from` would first box every element, and a large tensor would exhaust the heap. */
function copyInto<From, To, Target extends { [index: number]: To }>(
  target: Target,
  source: ArrayLike<From>,
  convert: (value: From) => To,
): Target {
  for (let i = 0; i < source.length; i++) target[i] = convert(source[i]);
  return target;
}

/** The numbers that `elements` stand for. */
export function valuesOf(type: ElementType, elements: ArrayLike<number | bigint>): ArrayLike<number> {
  if (type === 'float16') return fromFloat16(elements as Uint16Array);
  if (type === 'int64') return copyInto(new Float64Array(elements.length), elements, Number);
  if (type === 'bool') return (elements as Uint8Array).map((byte) => Math.min(byte, 1));
  if (type !== 'bfloat16') return elements as ArrayLike<number>;
  const bits = new Uint32Array(elements as Uint16Array);
  for (let i = 0; i < bits.length; i++) bits[i] <<= 16;
  return new Float32Array(bits.buffer);
}

/** `values` in the array of `dtype`, each rounded once. */
export function arrayOf<D extends DType>(dtype: D, values: ArrayLike<number>): ArrayOf<D> {
  if (dtype === 'float16') return toFloat16(values) as ArrayOf<D>;
  if (dtype === 'int64') return copyInto(new BigInt64Array(values.length), values, BigInt) as ArrayOf<D>;
  const { array } = ELEMENTS[dtype as Exclude<DType, 'int64'>];
  return (values instanceof array ? values : new array(values)) as ArrayOf<D>;
}

/** A tensor of the stored values. */
export function upload(device: Device, { type, shape, bytes }: Stored, settings: LoadSettings): Tensor {
  const isKept = settings.keepBytes && (type === 'uint8' || type === 'bool');
  const dtype = settings.dtype ?? (isKept ? type : ELEMENTS[type].dtype);
  const data = withMemory(() => {
    const isAligned = bytes.byteOffset % bytesPerElement(type) === 0;
    const elements = viewAs(type, isAligned ? bytes : bytes.slice());
    // Another writer's true may be any byte but 0.
    return type === dtype && type !== 'bool'
      ? (elements as ArrayOf<DType>)
      : arrayOf(dtype, valuesOf(type, elements));
  });
  return device.tensor(data, shape, dtype);
}

/** Reads a tensor straight into its place in a file, which must be aligned. */
export async function download(tensor: Tensor, file: Uint8Array, start: number): Promise<void> {
  const { dtype, shape } = tensor;
  await tensor.read(viewAs(dtype, file.subarray(start, start + byteLength(dtype, shape))) as ArrayOf<DType>);
}
