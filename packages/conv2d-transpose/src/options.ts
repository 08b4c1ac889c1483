import type { FloatDType } from '@visionops/core';
import {
  type ConvolutionOptions,
  type ConvolutionSettings,
  convolutionOptions,
} from '@visionops/core/convolution';
import { integer, type OptionSchema, optional, type PairOption, pair } from '@visionops/core/operator';

/** The options of `conv2dTranspose` and `conv2dTransposeBackward`. */
export interface Conv2dTransposeOptions<D extends FloatDType = FloatDType> extends ConvolutionOptions<D> {
  /** Extra rows and columns at the far end, each below `max(stride, dilation)`. Default 0. */
  readonly outputPadding?: PairOption | undefined;
  /** The result's height and width, instead of `outputPadding`. */
  readonly outputSize?: PairOption | undefined;
}

export interface Settings extends ConvolutionSettings {
  readonly outputPadding: readonly [number, number] | undefined;
  readonly outputSize: readonly [number, number] | undefined;
}

export const schema: OptionSchema<Settings> = {
  ...convolutionOptions('IOHW'),
  outputPadding: optional(pair(integer(0))),
  outputSize: optional(pair(integer(1))),
};
