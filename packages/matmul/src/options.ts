import type { DType, Tensor } from '@visionops/core';

/** The dtype of a product of tensors of dtype `D`. */
export type ProductDType<D extends DType> = D extends 'int8' | 'uint8' ? 'int32' : D;

/** The dtypes that go with `D` in a product. */
export type FactorDType<D extends DType> = D extends 'int8' | 'uint8' ? 'int8' | 'uint8' : D;

/** The options of `linear`. */
export interface LinearOptions<D extends DType = DType> {
  /** Is added to the product, and broadcasts to it. It has the result's dtype. */
  readonly bias?: Tensor<D> | undefined;
}

/** The options of `matmul`. */
export interface MatmulOptions<D extends DType = DType> extends LinearOptions<D> {
  /** Whether a is `[..., K, M]`. Default false. */
  readonly transposeA?: boolean | undefined;
  /** Whether b is `[..., N, K]`. Default false. */
  readonly transposeB?: boolean | undefined;
}
