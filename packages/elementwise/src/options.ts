import type { DType, Layout, Tensor } from '@visionops/core';
import type { AnyCase } from '@visionops/core/operator';

/** The options of `cast`. */
export interface CastOptions<D extends DType = DType> {
  /** The result's dtype. */
  readonly dtype: D;
}

/** The options of `clamp`. A bound that is a tensor broadcasts. */
export interface ClampOptions<D extends DType = DType> {
  /** The least result. By default there is none. */
  readonly min?: Tensor<D> | number | undefined;
  /** The greatest result, even where it is below `min`. By default there is none. */
  readonly max?: Tensor<D> | number | undefined;
}

/** The options of `leakyRelu`. */
export interface LeakyReluOptions {
  /** The slope below 0. Default 0.01. */
  readonly negativeSlope?: number | undefined;
}

/** The options of `prelu`. */
export interface PreluOptions {
  /** Whether the channels are axis 1 (`'NCHW'`, the default) or the last axis, at any rank. */
  readonly layout?: AnyCase<Layout> | undefined;
}

/** The options of `gelu`. */
export interface GeluOptions {
  /** Default `'none'`, the form with erf. */
  readonly approximate?: 'none' | 'tanh' | undefined;
}

/** The options of `hardSigmoid`. */
export interface HardSigmoidOptions {
  /** The slope. Default 1 / 6. */
  readonly alpha?: number | undefined;
  /** The value at 0. Default 0.5. */
  readonly beta?: number | undefined;
}

/** The options of `elu`. */
export interface EluOptions {
  /** Far below 0, the result nears -alpha. Default 1. */
  readonly alpha?: number | undefined;
}

/** The options of `selu`. */
export interface SeluOptions {
  /** Default 1.67326... */
  readonly alpha?: number | undefined;
  /** Default 1.05070..., which ONNX calls gamma. */
  readonly scale?: number | undefined;
}

/** The options of `softplus`. */
export interface SoftplusOptions {
  /** The sharpness of the bend. Default 1. */
  readonly beta?: number | undefined;
  /** Default 20. */
  readonly threshold?: number | undefined;
}
