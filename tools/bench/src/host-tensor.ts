import { type ArrayOf, type DType, fromFloat16, type Layout, toFloat16 } from '@visionops/core';

export interface HostTensor<Data = ArrayOf<DType>> {
  readonly data: Data;
  readonly shape: readonly number[];
  readonly dtype: DType;
}

export type HostTensors = Readonly<Record<string, HostTensor>>;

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

export function isFloat(dtype: DType): boolean {
  return dtype.startsWith('float');
}

export function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  convert: (value: From, name: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, convert(value, name)]));
}

/** `values` as `dtype`; integer types drop the fractions. */
export function hostTensor(
  values: Float32Array,
  shape: readonly number[],
  dtype: DType = 'float32',
): HostTensor {
  if (dtype === 'float32') return { data: values, shape, dtype };
  if (dtype === 'float16') return { data: toFloat16(values), shape, dtype };
  if (dtype === 'int64') return { data: BigInt64Array.from(new Int32Array(values), BigInt), shape, dtype };
  return { data: new ARRAY_TYPES[dtype](values), shape, dtype };
}

export function numbersOf({ data }: HostTensor): ArrayLike<number> {
  if (data instanceof Uint16Array) return fromFloat16(data);
  return data instanceof BigInt64Array ? Float64Array.from(data, Number) : data;
}

export function shapeIn(layout: Layout, nchw: readonly number[]): readonly number[] {
  const [batch, channels, height, width] = nchw;
  return layout === 'NHWC' ? [batch, height, width, channels] : nchw;
}

function channelsLast({ data, shape, dtype }: HostTensor): HostTensor {
  const [batch, channels, height, width] = shape;
  const pixels = height * width;
  const moved = new ARRAY_TYPES[dtype](data.length);
  for (let image = 0, to = 0; image < batch; image++) {
    for (let pixel = 0; pixel < pixels; pixel++) {
      const first = image * channels * pixels + pixel;
      for (let channel = 0; channel < channels; channel++) moved[to++] = data[first + channel * pixels];
    }
  }
  return { data: moved, shape: shapeIn('NHWC', shape), dtype };
}

/** A layout governs every 4-D tensor but a weight and a sampling grid. */
export function followsLayout(name: string, { shape }: HostTensor): boolean {
  return shape.length === 4 && name !== 'weight' && name !== 'grid';
}

/** NCHW `tensors` in `layout`. */
export function inLayout(layout: Layout, tensors: HostTensors): HostTensors {
  if (layout === 'NCHW') return tensors;
  return mapValues(tensors, (tensor, name) => (followsLayout(name, tensor) ? channelsLast(tensor) : tensor));
}
