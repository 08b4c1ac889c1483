import { type ArrayOf, type DType, fromFloat16, type Layout, toFloat16 } from '@visionops/core';
import type { Shape, TensorSpec } from '@visionops/core/operator';

/** A tensor's values in the caller's own memory. */
export interface HostTensor extends TensorSpec {
  readonly data: ArrayOf<DType>;
}

export type HostTensors = Readonly<Record<string, HostTensor>>;

const PLAIN_ARRAYS = {
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  uint8: Uint8Array,
  bool: Uint8Array,
  int32: Int32Array,
};

export function countOf(shape: Shape): number {
  return shape.reduce((count, size) => count * size, 1);
}

export function mapValues<A, B>(
  record: Readonly<Record<string, A>>,
  change: (value: A, name: string) => B,
): Record<string, B> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value, name)]));
}

/** `values`, rounded to `dtype`. */
export function host(shape: Shape, dtype: DType, values: ArrayLike<number>): HostTensor {
  if (dtype === 'float16') return { shape, dtype, data: toFloat16(values) };
  if (dtype === 'int64') return { shape, dtype, data: BigInt64Array.from(Array.from(values), BigInt) };
  return { shape, dtype, data: new PLAIN_ARRAYS[dtype](values) };
}

export function generate({ shape, dtype }: TensorSpec, valueAt: (index: number) => number): HostTensor {
  const values = new Float64Array(countOf(shape));
  for (let i = 0; i < values.length; i++) values[i] = valueAt(i);
  return host(shape, dtype, values);
}

/** A copy of the values as doubles. Only int64 can lose digits. */
export function valuesOf({ data }: HostTensor): Float64Array {
  if (data instanceof BigInt64Array) return Float64Array.from(Array.from(data, Number));
  return new Float64Array(data instanceof Uint16Array ? fromFloat16(data) : data);
}

export function bytesOf({ data }: HostTensor): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

/** Values that no kernel should leave behind: NaN, or an unlikely integer. */
export function poison({ shape, dtype }: TensorSpec): HostTensor {
  const value = dtype.startsWith('float') ? Number.NaN : 0x5a5a5a5a;
  // A bool cannot be given such a value, but a byte takes the same memory.
  return generate({ shape, dtype: dtype === 'bool' ? 'uint8' : dtype }, () => value);
}

/** A shape whose axes are named by the letters `from`, in the order `to`. */
export function reorder(shape: Shape, from: string, to: string): Shape {
  return [...to].map((axis) => shape[from.indexOf(axis)]);
}

export function inLayout(nchw: Shape, layout: Layout): Shape {
  return reorder(nchw, 'NCHW', layout);
}

export function coordinatesOf(index: number, shape: Shape): number[] {
  return shape.map((size, axis) => Math.floor(index / countOf(shape.slice(axis + 1))) % size);
}

/** The same values, with the axes named `from` stored in the order `to`. */
export function transpose(tensor: HostTensor, from: string, to: string): HostTensor {
  const values = valuesOf(tensor);
  const shape = reorder(tensor.shape, from, to);
  return generate({ shape, dtype: tensor.dtype }, (index) => {
    const source = reorder(coordinatesOf(index, shape), to, from);
    return values[source.reduce((at, coordinate, axis) => at * tensor.shape[axis] + coordinate, 0)];
  });
}
