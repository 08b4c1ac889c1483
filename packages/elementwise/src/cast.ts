import type { DType, Tensor } from '@visionops/core';
import { call, oneOf } from '@visionops/core/operator';
import { lowered, map, type View } from '@visionops/core/primitives';
import type { UnaryOp } from './forms.js';
import type { CastOptions } from './options.js';

/** The definition of `cast`. */
export const castOp: UnaryOp<CastOptions> = /* @__PURE__ */ lowered({
  name: 'cast',
  inputs: { x: 'required' },
  options: {
    dtype: /* @__PURE__ */ oneOf('float32', 'float64', 'float16', 'int8', 'uint8', 'int32', 'int64', 'bool'),
  },
  lower: ({ x }: { x: View }, { dtype }) => ({ y: map(x, { dtype }) }),
});
/** x in another dtype. A float truncates and saturates into an integer, with 0 for NaN; an integer wraps. */
export function cast<D extends DType>(x: Tensor, options: CastOptions<D>): Tensor<D> {
  return call(castOp, { x }, options).y as Tensor<D>;
}
