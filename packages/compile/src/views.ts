/** The arithmetic of strided views. */
import type { Shape, TensorSpec } from '@visionops/core/operator';
import { elementCount } from '@visionops/core/recording';
import type { Buffer, View } from './graph.js';

/** A buffer as a dense tensor. */
export function viewOf(buffer: Buffer, shape: Shape): View {
  const strides = shape.map(() => 1);
  for (let axis = shape.length - 1; axis > 0; axis--) strides[axis - 1] = strides[axis] * shape[axis];
  return { buffer, shape, dtype: buffer.dtype, strides, offset: 0 };
}

/** A dense tensor on a new buffer. */
export function fresh(kind: Buffer['kind'], { shape, dtype }: TensorSpec): View {
  return viewOf({ kind, dtype, length: elementCount(shape) }, shape);
}
