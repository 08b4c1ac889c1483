import type { Layout } from '@visionops/core';
import type { AnyCase } from '@visionops/core/operator';

type OneOrEach = number | readonly number[];

export type PadMode = 'constant' | 'reflect' | 'replicate' | 'circular';
export type ScatterReduce = 'sum' | 'prod' | 'amin' | 'amax';

/** The options of `concat`, `stack`, `gather` and `indexSelect`. */
export interface AxisOptions {
  /** Default 0. */
  readonly axis?: number | undefined;
}

/** The options of `transpose`. */
export interface TransposeOptions {
  /** Axis `i` of the result is axis `axes[i]` of x. By default they are reversed. */
  readonly axes?: readonly number[] | undefined;
}

/** The options of `slice`. Each is a number, or an array with one for each sliced axis. */
export interface SliceOptions {
  /** By default the first axes. */
  readonly axis?: OneOrEach | undefined;
  /** The first index. By default the first in the step's direction. */
  readonly start?: OneOrEach | undefined;
  /** The index to stop before. By default, and at an infinity, the slice runs to the end. */
  readonly end?: OneOrEach | undefined;
  /** Not 0, and negative to go backward. Default 1. */
  readonly step?: OneOrEach | undefined;
}

/** The options of `split`. */
export interface SplitOptions extends AxisOptions {
  /** Each part's size. With one number for all, the last part may be smaller. */
  readonly sizes: OneOrEach;
}

/** The options of `flip`. */
export interface FlipOptions {
  /** The axis or axes to reverse. */
  readonly axis: OneOrEach;
}

/** The options of `expand`. */
export interface ExpandOptions {
  /** The result's shape, where -1 keeps x's size. */
  readonly shape: readonly number[];
}

/** The options of `tile`. */
export interface TileOptions {
  /** How many copies go along each of the last axes. */
  readonly repeats: readonly number[];
}

/** The options of `pad`. */
export interface PadOptions {
  /** `[before, after]` for each padded axis. A negative one crops. */
  readonly padding: readonly (readonly number[])[];
  /** The padded axes. By default the last ones. */
  readonly axis?: OneOrEach | undefined;
  /** Default `'constant'`. */
  readonly mode?: AnyCase<PadMode> | undefined;
  /** The constant. Default 0. */
  readonly value?: number | undefined;
}

/** The options of `gatherNd`. */
export interface GatherNdOptions {
  /** How many first axes x and `index` share. Default 0. */
  readonly batchDims?: number | undefined;
}

/** The options of `scatterNd`. */
export interface ScatterNdOptions {
  /** How an update combines with what is there, x's own value included. By default it replaces it. */
  readonly reduce?: AnyCase<ScatterReduce> | undefined;
}

/** The options of `scatter`. */
export interface ScatterOptions extends AxisOptions, ScatterNdOptions {}

interface ShuffleOptions {
  /** Whether a block's row and column count faster than the channel, as in PyTorch (`'CRD'`, the default), or slower. */
  readonly order?: AnyCase<'CRD' | 'DCR'> | undefined;
  /** Default `'NCHW'`. */
  readonly layout?: AnyCase<Layout> | undefined;
}

/** The options of `pixelShuffle`. */
export interface PixelShuffleOptions extends ShuffleOptions {
  /** The side of the block that each pixel becomes. */
  readonly upscaleFactor: number;
}

/** The options of `pixelUnshuffle`. */
export interface PixelUnshuffleOptions extends ShuffleOptions {
  /** The side of the block that becomes one pixel. */
  readonly downscaleFactor: number;
}
