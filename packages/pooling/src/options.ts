import type { Layout } from '@visionops/core';
import { type Padding, paddingOption, type WindowSettings } from '@visionops/core/convolution';
import {
  type AnyCase,
  flag,
  integer,
  layoutOption,
  type OptionSchema,
  optional,
  type PairOption,
  pair,
} from '@visionops/core/operator';

/** The options of `maxPool2d`. */
export interface MaxPool2dOptions {
  /** The window's height and width. */
  readonly kernelSize: PairOption;
  /** Step between windows. Default `kernelSize`. */
  readonly stride?: PairOption | undefined;
  /** Default 0. */
  readonly padding?: Padding | undefined;
  /** Step between a window's taps. Default 1. */
  readonly dilation?: PairOption | undefined;
  /** Keeps a last window that overhangs the padding, unless it starts after the image. Default false. */
  readonly ceilMode?: boolean | undefined;
  /** Default `'NCHW'`. */
  readonly layout?: AnyCase<Layout> | undefined;
}

/** The options of `avgPool2d`. */
export interface AvgPool2dOptions extends MaxPool2dOptions {
  /** Whether the padding's zeros count in the divisor. Default true. */
  readonly countIncludePad?: boolean | undefined;
  /** Divides every window's sum, instead of its number of taps. */
  readonly divisorOverride?: number | undefined;
}

/** The options of `adaptiveAvgPool2d` and `adaptiveMaxPool2d`. */
export interface AdaptivePool2dOptions {
  /** The result's height and width. */
  readonly outputSize: PairOption;
  /** Default `'NCHW'`. */
  readonly layout?: AnyCase<Layout> | undefined;
}

type Both = readonly [number, number];

export interface MaxPoolSettings extends Omit<WindowSettings, 'stride'> {
  readonly kernelSize: Both;
  readonly stride: Both | undefined;
  readonly ceilMode: boolean;
  readonly layout: Layout;
}

export interface AvgPoolSettings extends MaxPoolSettings {
  readonly countIncludePad: boolean;
  readonly divisorOverride: number | undefined;
}

export interface AdaptiveSettings {
  readonly outputSize: Both;
  readonly layout: Layout;
}

const sizes = pair(integer(1));

export const maxPoolSchema: OptionSchema<MaxPoolSettings> = {
  kernelSize: sizes,
  stride: optional(sizes),
  padding: paddingOption,
  dilation: optional(sizes, [1, 1] as const),
  ceilMode: optional(flag, false),
  layout: layoutOption,
};

export const avgPoolSchema: OptionSchema<AvgPoolSettings> = {
  ...maxPoolSchema,
  countIncludePad: optional(flag, true),
  divisorOverride: optional(integer(1)),
};

export const adaptiveSchema: OptionSchema<AdaptiveSettings> = { outputSize: sizes, layout: layoutOption };
