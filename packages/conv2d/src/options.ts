import type { DType } from '@visionops/core';
import {
  type ConvolutionOptions,
  type ConvolutionSettings,
  convolutionOptions,
} from '@visionops/core/convolution';
import type { OptionSchema } from '@visionops/core/operator';

/** The dtype that conv2d gives for inputs of dtype `D`: int8 widens to int32. */
export type Conv2dResult<D extends DType> = D extends 'int8' ? 'int32' : D;

/** The options of `conv2d` and `conv2dBackward`. `D` is the result's dtype. */
export type Conv2dOptions<D extends DType = DType> = ConvolutionOptions<D>;

export const schema: OptionSchema<ConvolutionSettings> = convolutionOptions('OIHW');
