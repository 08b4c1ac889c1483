/** What flows along a graph's edges. */
import { type ArrayOf, type DType, fromFloat16, type Tensor, toFloat16 } from '@visionops/core';
import type { Shape } from '@visionops/core/operator';

export const ARRAY_TYPES = {
  float32: Float32Array,
  float64: Float64Array,
  float16: Uint16Array,
  int8: Int8Array,
  uint8: Uint8Array,
  bool: Uint8Array,
  int32: Int32Array,
  int64: BigInt64Array,
} as const;

/** Holds any shape or list of pads, and is small enough for the reference backend to be quick. */
export const HOST_ELEMENTS = 64;

/** A few values that JavaScript can see: a shape, an index, a setting or a small constant. */
export interface HostValue {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly data: ArrayOf<DType>;
  /** A tensor on the device that has the same values, such as the weight that they are a copy of. */
  readonly twin?: Tensor | undefined;
}

/** A tensor, wherever it lives. */
export type Operand = Tensor | HostValue;
export type Sequence = readonly Operand[];
export type Value = Operand | Sequence;

export function isSequence(value: Value): value is Sequence {
  return Array.isArray(value);
}

export function isOnHost(value: Value): value is HostValue {
  return 'data' in value;
}

export function isFloat(dtype: DType): boolean {
  return dtype.startsWith('float');
}

/** The dtype for a step between others, whose result may not fit float16. */
export function wideType(dtype: DType): DType {
  return dtype === 'float16' ? 'float32' : dtype;
}

export function elementCount(shape: Shape): number {
  return shape.includes(0) ? 0 : shape.reduce((count, size) => count * size, 1);
}

/** An int64 beyond 2 ** 53 is rounded, which is harmless in a size or a bound. */
export function numbersOf({ dtype, data }: HostValue): number[] {
  const values: ArrayLike<number | bigint> = dtype === 'float16' ? fromFloat16(data as Uint16Array) : data;
  return Array.from(values, Number);
}

export function hostValue(dtype: DType, shape: Shape, values: readonly (number | bigint)[]): HostValue {
  if (dtype === 'int64') return { dtype, shape, data: BigInt64Array.from(values, BigInt) };
  const numbers = values as readonly number[];
  return { dtype, shape, data: dtype === 'float16' ? toFloat16(numbers) : new ARRAY_TYPES[dtype](numbers) };
}

/** `value`, with something else for each tensor that is on the device. */
export function mapTensors(value: Value, replace: (tensor: Tensor) => Operand): Value {
  const map = (operand: Operand): Operand => (isOnHost(operand) ? operand : replace(operand));
  return isSequence(value) ? value.map(map) : map(value);
}

/** The handles that `values` need, twins included. */
export function handlesIn(values: Iterable<Value>): Tensor[] {
  return [...values].flat().flatMap((operand) => (isOnHost(operand) ? (operand.twin ?? []) : operand));
}

/** The device's tensors among `values`. */
export function tensorsIn(values: Iterable<Value>): Tensor[] {
  return [...values].flat().filter((operand): operand is Tensor => !isOnHost(operand));
}
