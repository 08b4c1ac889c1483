import type { DType, Layout, Tensor } from '@visionops/core';
import type { AnyCase } from '@visionops/core/operator';

/** The dtype of the weights and statistics that go with an x of dtype `D`. */
export type ParameterDType<D extends DType> = D extends 'float16' ? D | 'float32' : D;

interface AffineOptions<D extends DType> {
  /** Multiplies the normalized values. */
  readonly weight?: Tensor<ParameterDType<D>> | undefined;
  /** Is added last. */
  readonly bias?: Tensor<ParameterDType<D>> | undefined;
  /** Is added to the variance. Default 1e-5. */
  readonly eps?: number | undefined;
}

/** The options of `instanceNorm`. `weight` and `bias` are `[C]`. */
export interface ChannelNormOptions<D extends DType = DType> extends AffineOptions<D> {
  /** Whether the channels are axis 1 (`'NCHW'`, the default) or the last axis, at any rank. */
  readonly layout?: AnyCase<Layout> | undefined;
}

/** The options of `batchNorm`. */
export interface BatchNormOptions<D extends DType = DType> extends ChannelNormOptions<D> {
  /** Whether to normalize by the batch's statistics, and move `mean` and `variance` towards those. Default false. */
  readonly training?: boolean | undefined;
  /** The share of the way that they move, from 0 to 1. Default 0.1. */
  readonly momentum?: number | undefined;
}

/** The options of `groupNorm`. */
export interface GroupNormOptions<D extends DType = DType> extends ChannelNormOptions<D> {
  /** How many groups of neighbouring channels there are. It must divide C. */
  readonly groups: number;
}

/** The options of `layerNorm`. `weight` and `bias` have the sizes of the normalized axes, outermost first. */
export interface LayerNormOptions<D extends DType = DType> extends AffineOptions<D> {
  /** The axis or axes to normalize. By default the last ones, as many as `weight` or `bias` has, or else one. */
  readonly axis?: number | readonly number[] | undefined;
}

/** The options of `softmax` and `logSoftmax`. */
export interface SoftmaxOptions {
  /** The axis or axes whose probabilities sum to 1. Default -1, the last. */
  readonly axis?: number | readonly number[] | undefined;
}
