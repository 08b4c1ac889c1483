import { OpError } from '@visionops/core';
import {
  type ConvolutionBackwardInputs,
  type ConvolutionGradients,
  type ConvolutionInputs,
  type ConvolutionParams,
  type ConvolutionSettings,
  type Pads,
  resolveConvolution,
  resolveGradients,
  windowOver,
} from '@visionops/core/convolution';
import {
  asCaller,
  type Each,
  expectDType,
  FLOAT_DTYPES,
  integer,
  type PairOption,
  pair,
  parseOptions,
  type Resolved,
  shapeOf,
  type TensorSpec,
  type Values,
} from '@visionops/core/operator';
import { type Conv2dOptions, schema } from './options.js';

export type Inputs = ConvolutionInputs<Values>;

export interface Outputs {
  y: Values;
}

export function resolveForward(
  inputs: Each<Inputs, TensorSpec>,
  settings: ConvolutionSettings,
): Resolved<Outputs, ConvolutionParams> {
  const given = inputs.x.dtype;
  expectDType('x', inputs.x, [...FLOAT_DTYPES, 'int8', 'int32', 'int64']);
  if (given.startsWith('int') && settings.activation.kind !== 'none') {
    throw new OpError('DTYPE_MISMATCH', `an activation needs a float dtype, got ${given}`);
  }
  const dtype = given === 'int8' ? 'int32' : given;
  const params = resolveConvolution(inputs, settings, { dtype });
  return { outputs: { y: { shape: shapeOf(params.y), dtype } }, params };
}

export function resolveBackward(
  inputs: Each<ConvolutionBackwardInputs, TensorSpec>,
  settings: ConvolutionSettings,
): Resolved<ConvolutionGradients, ConvolutionParams> {
  expectDType('x', inputs.x, FLOAT_DTYPES);
  const { params } = resolveForward(inputs, settings);
  return { outputs: resolveGradients(inputs, params), params };
}

/** The four pads that `options.padding` comes to, `'same'` included, for an image and a kernel of these sizes. */
export function resolvePadding(inputSize: PairOption, kernelSize: PairOption, options?: Conv2dOptions): Pads {
  return asCaller('resolvePadding', () => {
    const size = pair(integer(0))(inputSize, 'inputSize');
    const kernel = pair(integer(1))(kernelSize, 'kernelSize');
    const settings = parseOptions(schema, options, ['bias', 'residual']);
    const rows = windowOver(size[0], kernel[0], 0, settings);
    const columns = windowOver(size[1], kernel[1], 1, settings);
    return { top: rows.before, bottom: rows.after, left: columns.before, right: columns.after };
  });
}
