/** The three types that expressions compute in. The library's functions begin with their names. */
import type { DType } from '@visionops/core';

export type Scalar = 'f32' | 'i32' | 'i64';

export function scalarFor(dtype: DType): Scalar {
  if (dtype === 'int64') return 'i64';
  return dtype.startsWith('float') ? 'f32' : 'i32';
}

export const DTYPE_OF: Readonly<Record<Scalar, DType>> = { f32: 'float32', i32: 'int32', i64: 'int64' };

export function typeOf(scalar: Scalar): string {
  return scalar === 'i64' ? 'vec2u' : scalar;
}

export function converted(value: string, from: Scalar, to: Scalar): string {
  return from === to ? value : `${from}_to_${to}(${value})`;
}

const BYTE_RANGES: Partial<Record<DType, string>> = { int8: '-128, 127', uint8: '0, 255' };

/** A value as a tensor of `dtype` takes it. Its store then rounds a float, or wraps a byte. */
export function storable(value: string, from: Scalar, dtype: DType): string {
  if (dtype === 'bool') return `i32(${from}_truth(${value}))`;
  const result = converted(value, from, scalarFor(dtype));
  return from === 'f32' && BYTE_RANGES[dtype] ? `clamp(${result}, ${BYTE_RANGES[dtype]})` : result;
}
