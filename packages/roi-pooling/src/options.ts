import type { Layout } from '@visionops/core';
import {
  type AnyCase,
  finite,
  flag,
  integer,
  layoutOption,
  type OptionSchema,
  optional,
  type PairOption,
  type Parser,
  pair,
  refuseOption,
  type Shape,
} from '@visionops/core/operator';

/** The options of `roiPool` and `roiPoolWithArgmax`. */
export interface RoiPoolOptions {
  /** The bins per box. */
  readonly outputSize: PairOption;
  /** Feature size over image size; it multiplies the box corners. Default 1. */
  readonly spatialScale?: number | undefined;
  /** The layout of x, y, argmax and their gradients. Default `'NCHW'`. */
  readonly layout?: AnyCase<Layout> | undefined;
}

/** The options of `roiAlign`. */
export interface RoiAlignOptions extends RoiPoolOptions {
  /** Subtract 0.5 from the scaled corners. Default true; torchvision's default is false. */
  readonly aligned?: boolean | undefined;
  /** Samples per bin and axis, at most 64. 0, the default, or -1 means `ceil(box size / outputSize)`. */
  readonly samplingRatio?: number | undefined;
}

/** The options of `roiPoolBackward`: the forward's, and x's shape. */
export interface RoiPoolBackwardOptions extends RoiPoolOptions {
  /** The shape of x, which can itself be freed. */
  readonly inputShape: Shape;
}

/** The options of `roiAlignBackward`: the forward's, and x's shape. */
export interface RoiAlignBackwardOptions extends RoiAlignOptions, RoiPoolBackwardOptions {}

export interface Settings {
  readonly outputSize: readonly [number, number];
  readonly spatialScale: number;
  readonly layout: Layout;
}

export interface AlignSettings extends Settings {
  readonly aligned: boolean;
  readonly samplingRatio: number;
}

export interface InputShape {
  readonly inputShape: Shape;
}

const parseInputShape: Parser<Shape> = (value, name) =>
  Array.isArray(value)
    ? Array.from(value, (size) => integer(0)(size, `each size of ${name}`))
    : refuseOption(name, "x's shape", value);

export const poolSchema: OptionSchema<Settings> = {
  outputSize: pair(integer(1)),
  spatialScale: optional(finite(0), 1),
  layout: layoutOption,
};

export const alignSchema: OptionSchema<AlignSettings> = {
  ...poolSchema,
  aligned: optional(flag, true),
  samplingRatio: optional(integer(-1, 64), 0),
};

export const poolBackwardSchema: OptionSchema<Settings & InputShape> = {
  ...poolSchema,
  inputShape: parseInputShape,
};

export const alignBackwardSchema: OptionSchema<AlignSettings & InputShape> = {
  ...alignSchema,
  inputShape: parseInputShape,
};
