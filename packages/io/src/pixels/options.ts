import type { FloatDType, Layout } from '@visionops/core';
import {
  type AnyCase,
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
} from '@visionops/core/operator';
import type { ImageRegion } from '@visionops/core/plugin';
import { classOf } from '../arguments.js';
import { dtypeOption } from '../elements.js';
import type { PixelFormat } from './formats.js';

type Fit = 'stretch' | 'letterbox' | 'cover';
type Align = 'center' | 'top-left';
type Mode = 'bilinear' | 'bicubic';
type Library = 'pytorch' | 'pillow';

/**
 * How bytes and a tensor's values correspond: `value = (byte / 255 - mean) / std`. On the way the image may be
 * cropped, and then resized.
 */
export interface PixelOptions {
  /** The tensor's layout. Default `'NCHW'`. */
  readonly layout?: AnyCase<Layout> | undefined;
  /** The tensor's channels. Default `'RGB'` for `fromPixels`; `toPixels` goes by their number. */
  readonly channels?: AnyCase<PixelFormat> | undefined;
  /** The channels of the bytes. Default `'RGBA'` for `toPixels`; `fromPixels` goes by their number. */
  readonly format?: AnyCase<PixelFormat> | undefined;
  /** One number, or one for each of the tensor's channels. Default 0. */
  readonly mean?: number | readonly number[] | undefined;
  /** One positive number, or one for each of the tensor's channels. Default 1. */
  readonly std?: number | readonly number[] | undefined;
  /** The part of the image to take. Default all. */
  readonly crop?: ImageRegion | undefined;
  /** The result's `[height, width]`, or one number for both. By default nothing is resized. */
  readonly size?: PairOption | undefined;
  /**
   * How the image meets `size`: `'stretch'`, the default, changes its proportions, `'letterbox'` pads it and `'cover'`
   * cuts it. `{ shorterSide }` is torchvision's `Resize(shorterSide)` and then `CenterCrop(size)`.
   */
  readonly fit?: AnyCase<Fit> | { readonly shorterSide: number } | undefined;
  /** Where a padded or cut image lies. Default `'center'`. */
  readonly align?: AnyCase<Align> | undefined;
  /** The padding's byte, or one for each of the tensor's channels. Default 0. */
  readonly background?: number | readonly number[] | undefined;
  /** Default `'bilinear'`. */
  readonly mode?: AnyCase<Mode> | undefined;
  /** Widens the filter when shrinking, so that every pixel counts. Default true; false is OpenCV's bilinear. */
  readonly antialias?: boolean | undefined;
}

/** The options of `fromPixels`. */
export interface FromPixelsOptions<D extends FloatDType = FloatDType> extends PixelOptions {
  /** Default `'float32'`. */
  readonly dtype?: D | undefined;
  /** Whose resize to match: `'pytorch'`, the default, keeps fractions, and `'pillow'` rounds to bytes on the way. */
  readonly like?: AnyCase<Library> | undefined;
}

export type PerChannel = number | readonly number[];

export interface PixelSettings {
  readonly layout: Layout;
  readonly channels: PixelFormat | undefined;
  readonly format: PixelFormat | undefined;
  readonly mean: PerChannel;
  readonly std: PerChannel;
  readonly crop: ImageRegion | undefined;
  readonly size: readonly [height: number, width: number] | undefined;
  readonly fit: Fit | { readonly shorterSide: number } | undefined;
  readonly align: Align;
  readonly background: PerChannel;
  readonly mode: Mode;
  readonly antialias: boolean;
}

export interface FromPixelsSettings extends PixelSettings {
  readonly dtype: FloatDType | undefined;
  readonly like: Library;
}

function numbers(expected: string, isValid: (item: number) => boolean): Parser<PerChannel> {
  const isNumber = (item: number): boolean => Number.isFinite(item) && isValid(item);
  return (value, name) =>
    (Array.isArray(value) ? Array.from(value) : [value]).every(isNumber)
      ? (value as PerChannel)
      : refuseOption(name, `${expected}, or one per channel`, value);
}

const parseRegion: Parser<ImageRegion> = (value, name) => {
  if (classOf(value) !== 'Object') refuseOption(name, '{ left, top, width, height }', value);
  const side = (key: keyof ImageRegion, least: number): number =>
    integer(least)((value as ImageRegion)[key], `${name}.${key}`);
  return { left: side('left', 0), top: side('top', 0), width: side('width', 1), height: side('height', 1) };
};

const parseFit: Parser<PixelSettings['fit']> = (value, name) => {
  if (typeof value === 'string') return oneOf('stretch', 'letterbox', 'cover')(value, name);
  const { shorterSide, ...others } = Object(value);
  if (classOf(value) !== 'Object' || Object.keys(others).length > 0)
    refuseOption(name, "'stretch', 'letterbox', 'cover' or { shorterSide }", value);
  return { shorterSide: integer(1)(shorterSide, `${name}.shorterSide`) };
};

const formatOption = optional(oneOf<PixelFormat>('L', 'LA', 'RGB', 'RGBA', 'BGR', 'BGRA'));
const anyNumbers = numbers('a finite number', () => true);
const positives = numbers('a positive number', (item) => item > 0);
const bytes = numbers('an integer from 0 to 255', (item) => item === (item & 0xff));

export const pixelSchema: OptionSchema<PixelSettings> = {
  layout: layoutOption,
  channels: formatOption,
  format: formatOption,
  mean: optional(anyNumbers, 0),
  std: optional(positives, 1),
  crop: optional(parseRegion),
  size: optional(pair(integer(1))),
  fit: optional(parseFit),
  align: optional(oneOf('center', 'top-left'), 'center' as const),
  background: optional(bytes, 0),
  mode: optional(oneOf('bilinear', 'bicubic'), 'bilinear' as const),
  antialias: optional(flag, true),
};

export const fromPixelsSchema: OptionSchema<FromPixelsSettings> = {
  ...pixelSchema,
  dtype: dtypeOption,
  like: optional(oneOf('pytorch', 'pillow'), 'pytorch' as const),
};

/** The options that have a value for each of the tensor's channels. */
export type ChannelConstants = Readonly<Record<'mean' | 'std' | 'background', readonly number[]>>;

export function constantsOf(settings: PixelSettings, channels: PixelFormat): ChannelConstants {
  const perChannel = (name: keyof ChannelConstants): readonly number[] => {
    const value = settings[name];
    if (typeof value === 'number') return Array.from(channels, () => value);
    return value.length === channels.length
      ? Array.from(value)
      : refuseOption(name, `a number, or one for each channel of ${channels}`, value);
  };
  return { mean: perChannel('mean'), std: perChannel('std'), background: perChannel('background') };
}
