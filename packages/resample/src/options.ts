import type { Layout } from '@visionops/core';
import {
  type AnyCase,
  finite,
  flag,
  integer,
  layoutOption,
  type OptionSchema,
  oneOf,
  optional,
  type PairOption,
  type Parser,
  pair,
  refuseOption,
  scalar,
} from '@visionops/core/operator';

/** Where a pixel of the result lies in x. These are ONNX's rules, with hyphens for its underscores. */
export type CoordinateMode =
  | 'half-pixel'
  | 'half-pixel-symmetric'
  | 'pytorch-half-pixel'
  | 'tf-half-pixel-for-nn'
  | 'align-corners'
  | 'asymmetric'
  | 'tf-crop-and-resize';

/** Which pixel a position between two of them takes. */
export type NearestMode = 'floor' | 'ceil' | 'round-prefer-floor' | 'round-prefer-ceil';

type Interpolation = 'nearest' | 'bilinear' | 'bicubic';
type PaddingMode = 'zeros' | 'border' | 'reflection';
type AspectRule = 'not-larger' | 'not-smaller';

/** The options of `resize`. It needs `size` or `scaleFactor`. */
export interface ResizeOptions {
  /** The result's height and width. */
  readonly size?: PairOption | undefined;
  /** The result's size is x's times this, rounded down. */
  readonly scaleFactor?: PairOption | undefined;
  /** Default `'nearest'`. */
  readonly mode?: AnyCase<Interpolation | 'nearest-exact'> | undefined;
  /** Short for the `coordinateMode` `'align-corners'`. Default false. */
  readonly alignCorners?: boolean | undefined;
  /** Widens the bilinear or bicubic filter when shrinking, so that every pixel counts. Default false. */
  readonly antialias?: boolean | undefined;
  /** Default `'asymmetric'` for `'nearest'`, and otherwise `'half-pixel'`. */
  readonly coordinateMode?: AnyCase<CoordinateMode> | undefined;
  /** Default `'floor'`, and `'round-prefer-ceil'` for `'nearest-exact'`. */
  readonly nearestMode?: AnyCase<NearestMode> | undefined;
  /** The `a` of Keys' cubic. Default -0.75, and -0.5 with `antialias`. */
  readonly cubicCoefficient?: number | undefined;
  /** Drops the taps outside x, where otherwise they read its edge. By default the same as `antialias`. */
  readonly excludeOutside?: boolean | undefined;
  /** Scales both axes alike, so that the result fits inside `size`, or covers it. */
  readonly keepAspectRatio?: AnyCase<AspectRule> | undefined;
  /** For `'tf-crop-and-resize'`: `[top, left, bottom, right]`, where 0 is x's first pixel and 1 its last. */
  readonly roi?: readonly number[] | undefined;
  /** The value where `roi` leaves x. Default 0. */
  readonly extrapolationValue?: number | undefined;
  /** Default `'NCHW'`. */
  readonly layout?: AnyCase<Layout> | undefined;
}

/** The options of `gridSample`. */
export interface GridSampleOptions {
  /** Default `'bilinear'`. */
  readonly mode?: AnyCase<Interpolation> | undefined;
  /** What lies outside x. Default `'zeros'`. */
  readonly paddingMode?: AnyCase<PaddingMode> | undefined;
  /** Whether -1 and 1 are the centres of x's corner pixels, and not their outer edges. Default false. */
  readonly alignCorners?: boolean | undefined;
  /** Of x and the result, and not of the grid. Default `'NCHW'`. */
  readonly layout?: AnyCase<Layout> | undefined;
}

export interface ResizeSettings {
  readonly size: readonly [number, number] | undefined;
  readonly scaleFactor: readonly [number, number] | undefined;
  readonly mode: Interpolation | 'nearest-exact';
  readonly alignCorners: boolean;
  readonly antialias: boolean;
  readonly coordinateMode: CoordinateMode | undefined;
  readonly nearestMode: NearestMode | undefined;
  readonly cubicCoefficient: number | undefined;
  readonly excludeOutside: boolean | undefined;
  readonly keepAspectRatio: AspectRule | undefined;
  readonly roi: readonly number[] | undefined;
  readonly extrapolationValue: number;
  readonly layout: Layout;
}

export interface GridSampleSettings {
  readonly mode: Interpolation;
  readonly paddingMode: PaddingMode;
  readonly alignCorners: boolean;
  readonly layout: Layout;
}

const parseRoi: Parser<readonly number[]> = (value, name) => {
  const sides: number[] = Array.isArray(value) && value.length === 4 ? Array.from(value) : [Number.NaN];
  return sides.every(Number.isFinite) ? sides : refuseOption(name, '[top, left, bottom, right]', value);
};

export const resizeSchema: OptionSchema<ResizeSettings> = {
  size: optional(pair(integer(1))),
  scaleFactor: optional(pair(finite(0))),
  mode: optional(oneOf('nearest', 'nearest-exact', 'bilinear', 'bicubic'), 'nearest' as const),
  alignCorners: optional(flag, false),
  antialias: optional(flag, false),
  coordinateMode: optional(
    oneOf(
      'half-pixel',
      'half-pixel-symmetric',
      'pytorch-half-pixel',
      'tf-half-pixel-for-nn',
      'align-corners',
      'asymmetric',
      'tf-crop-and-resize',
    ),
  ),
  nearestMode: optional(oneOf('floor', 'ceil', 'round-prefer-floor', 'round-prefer-ceil')),
  cubicCoefficient: optional(finite(-3, 0)),
  excludeOutside: optional(flag),
  keepAspectRatio: optional(oneOf('not-larger', 'not-smaller')),
  roi: optional(parseRoi),
  extrapolationValue: optional(scalar, 0),
  layout: layoutOption,
};

export const gridSampleSchema: OptionSchema<GridSampleSettings> = {
  mode: optional(oneOf('nearest', 'bilinear', 'bicubic'), 'bilinear' as const),
  paddingMode: optional(oneOf('zeros', 'border', 'reflection'), 'zeros' as const),
  alignCorners: optional(flag, false),
  layout: layoutOption,
};
