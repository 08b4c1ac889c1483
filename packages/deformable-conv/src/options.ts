import type { FloatDType, Tensor } from '@visionops/core';
import {
  type ConvolutionOptions,
  type ConvolutionSettings,
  convolutionOptions,
} from '@visionops/core/convolution';
import { integer, type OptionSchema, optional } from '@visionops/core/operator';

/** The options of `deformableConv2d` and `deformableConv2dBackward`. */
export interface DeformableConv2dOptions<D extends FloatDType = FloatDType> extends ConvolutionOptions<D> {
  /** `[N, G * kH * kW, Hout, Wout]`: a plain factor on each sample (v2). Without it the factor is 1 (v1). */
  readonly mask?: Tensor<D> | undefined;
  /** G, the number of input channel groups with offsets of their own. Read from `offset`; checked if given. */
  readonly deformableGroups?: number | undefined;
  /** At most this many images share one pass's scratch memory. It never changes the result. Default 64. */
  readonly im2colStep?: number | undefined;
}

export interface Settings extends ConvolutionSettings {
  readonly deformableGroups: number | undefined;
  readonly im2colStep: number;
}

export const schema: OptionSchema<Settings> = {
  ...convolutionOptions('OIHW'),
  deformableGroups: optional(integer(1)),
  im2colStep: optional(integer(1), 64),
};
