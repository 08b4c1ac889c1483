import type { DType, Tensor } from '@visionops/core';
import { call, FLOAT_DTYPES, NUMERIC_DTYPES } from '@visionops/core/operator';
import { reduce, type View } from '@visionops/core/primitives';
import {
  ANY,
  argOp,
  BOOL,
  type Definition,
  defineCumsum,
  defineTopk,
  extremumOf,
  meanOf,
  normOf,
  reductionOp,
} from './lower.js';
import type { ArgOptions, CumsumOptions, ReduceOptions, TopkOptions } from './options.js';

type Reduction = <D extends DType>(x: Tensor<D>, options?: ReduceOptions) => Tensor<D>;

function reduction(operator: Definition<ReduceOptions>): Reduction {
  return (x, options) => call(operator, { x }, options).y as never;
}

/** The definition of `sum`. */
export const sumOp: Definition<ReduceOptions> = /* @__PURE__ */ reductionOp(
  'sum',
  NUMERIC_DTYPES,
  (x, axes) => reduce(['sum', x], axes),
);
/** The sum. Integers wrap, and float16 is summed in float32. */
export const sum: Reduction = /* @__PURE__ */ reduction(sumOp);

/** The definition of `prod`. */
export const prodOp: Definition<ReduceOptions> = /* @__PURE__ */ reductionOp(
  'prod',
  NUMERIC_DTYPES,
  (x, axes) => reduce(['prod', x], axes),
);
/** The product. Integers wrap. */
export const prod: Reduction = /* @__PURE__ */ reduction(prodOp);

/** The definition of `mean`. */
export const meanOp: Definition<ReduceOptions> = /* @__PURE__ */ reductionOp('mean', NUMERIC_DTYPES, meanOf);
/** The mean. That of integers truncates toward 0. */
export const mean: Reduction = /* @__PURE__ */ reduction(meanOp);

/** The definition of `norm`. */
export const normOp: Definition<ReduceOptions> = /* @__PURE__ */ reductionOp('norm', FLOAT_DTYPES, normOf);
/** The Euclidean length: the square root of the sum of squares. */
export const norm: Reduction = /* @__PURE__ */ reduction(normOp);

/** The definition of `amax`. */
export const amaxOp: Definition<ReduceOptions> = /* @__PURE__ */ reductionOp('amax', ANY, (x, axes) =>
  extremumOf('amax', x, axes),
);
/** The largest element, or NaN if any is. Of none, the dtype's least value. */
export const amax: Reduction = /* @__PURE__ */ reduction(amaxOp);

/** The definition of `amin`. */
export const aminOp: Definition<ReduceOptions> = /* @__PURE__ */ reductionOp('amin', ANY, (x, axes) =>
  extremumOf('amin', x, axes),
);
/** The smallest element, or NaN if any is. Of none, the dtype's greatest value. */
export const amin: Reduction = /* @__PURE__ */ reduction(aminOp);

/** The definition of `any`. */
export const anyOp: Definition<ReduceOptions> = /* @__PURE__ */ reductionOp('any', BOOL, (x, axes) =>
  extremumOf('amax', x, axes),
);
/** Whether any of some bools is true. */
export const any: Reduction = /* @__PURE__ */ reduction(anyOp);

/** The definition of `all`. */
export const allOp: Definition<ReduceOptions> = /* @__PURE__ */ reductionOp('all', BOOL, (x, axes) =>
  extremumOf('amin', x, axes),
);
/** Whether all of some bools are true. */
export const all: Reduction = /* @__PURE__ */ reduction(allOp);

/** The definition of `argmax`. */
export const argmaxOp: Definition<ArgOptions> = /* @__PURE__ */ argOp('argmax', 'amax');
/** The index of the largest element, or of a NaN if there is one. */
export function argmax(x: Tensor, options?: ArgOptions): Tensor<'int64'> {
  return call(argmaxOp, { x }, options).y as Tensor<'int64'>;
}

/** The definition of `argmin`. */
export const argminOp: Definition<ArgOptions> = /* @__PURE__ */ argOp('argmin', 'amin');
/** The index of the smallest element, or of a NaN if there is one. */
export function argmin(x: Tensor, options?: ArgOptions): Tensor<'int64'> {
  return call(argminOp, { x }, options).y as Tensor<'int64'>;
}

/** The definition of `cumsum`. */
export const cumsumOp: Definition<CumsumOptions> = /* @__PURE__ */ defineCumsum();
/** Each element plus all before it along an axis. */
export function cumsum<D extends DType>(x: Tensor<D>, options: CumsumOptions): Tensor<D> {
  return call(cumsumOp, { x }, options).y as Tensor<D>;
}

/** What `topk` gives: tensors of x's shape, but with k along the axis. */
export type TopkResult<D extends DType> = { values: Tensor<D>; indices: Tensor<'int64'> };

/** The definition of `topk`. */
export const topkOp: Definition<
  TopkOptions,
  Record<'values' | 'indices', View>
> = /* @__PURE__ */ defineTopk();
/** The k largest elements along an axis, best first. NaN is the largest, and equal ones keep their order. */
export function topk<D extends DType>(x: Tensor<D>, options: TopkOptions): TopkResult<D> {
  return call(topkOp, { x }, options) as TopkResult<D>;
}
