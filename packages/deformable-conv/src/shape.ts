import {
  type ConvolutionBackwardInputs,
  type ConvolutionGradients,
  type ConvolutionInputs,
  type ConvolutionParams,
  resolveConvolution,
  resolveGradients,
} from '@visionops/core/convolution';
import {
  type Each,
  expectDType,
  expectShape,
  FLOAT_DTYPES,
  type Image,
  image,
  imageOf,
  knownOr,
  type Resolved,
  refuseShape,
  shapeOf,
  type TensorSpec,
} from '@visionops/core/operator';
import type { Settings } from './options.js';

interface Deformation {
  offset: Float64Array;
  mask?: Float64Array;
}

export interface Inputs extends ConvolutionInputs, Deformation {}
export interface BackwardInputs extends ConvolutionBackwardInputs, Deformation {}
export interface BackwardOutputs extends ConvolutionGradients, Deformation {}

export interface Outputs {
  y: Float64Array;
}

/** What a deformable convolution's kernel gets, forward and backward. */
export interface DeformableConv2dParams extends ConvolutionParams {
  readonly offset: Image;
  /** Where the mask's elements are, if the call has one. */
  readonly mask: Image;
  readonly deformableGroups: number;
  readonly im2colStep: number;
}

function countGroups({ offset, mask }: Each<Inputs, TensorSpec>, taps: number, settings: Settings): number {
  if (settings.deformableGroups) return settings.deformableGroups;
  const { channels } = imageOf('offset', offset, settings.layout);
  if (channels === 0) refuseShape('offset must have 2 channels per group and tap, got none');
  if (channels % (2 * taps) > 0) {
    refuseShape(
      `offset must have a multiple of ${2 * taps} channels (2 x ${taps} taps per group), got ${channels}`,
    );
  }
  const fromMask = mask ? Math.ceil(imageOf('mask', mask, settings.layout).channels / taps) : Number.NaN;
  return knownOr(channels / (2 * taps), fromMask);
}

export function resolveForward(
  inputs: Each<Inputs, TensorSpec>,
  settings: Settings,
): Resolved<Outputs, DeformableConv2dParams> {
  const { dtype } = inputs.x;
  const { layout, im2colStep } = settings;
  expectDType('x', inputs.x, FLOAT_DTYPES);
  expectDType('offset', inputs.offset, [dtype]);
  expectDType('mask', inputs.mask, [dtype]);
  const convolution = resolveConvolution(inputs, settings, { dtype });
  const { x, rows, columns } = convolution;
  const taps = rows.kernel * columns.kernel;
  const deformableGroups = countGroups(inputs, taps, settings);

  const groups = `${deformableGroups || '?'} group${deformableGroups === 1 ? '' : 's'}`;
  const why = `${groups} x ${rows.kernel || '?'} x ${columns.kernel || '?'} taps, at the output size`;
  const field = (name: 'offset' | 'mask', size: Image, perTap: number): Image => {
    const expected = shapeOf({ ...size, channels: perTap * deformableGroups * taps });
    const shape = expectShape(name, inputs[name], expected, perTap > 1 ? `${perTap} x ${why}` : why);
    return imageOf(name, { shape, dtype }, layout);
  };
  const offset = field('offset', convolution.y, 2);
  const mask = field('mask', offset, 1);
  if (x.channels % deformableGroups > 0) {
    refuseShape(`offset's ${groups} must divide x's channels, got ${x.channels} channels`);
  }
  const y = image({ ...mask, channels: convolution.y.channels }, layout);
  const params = { ...convolution, y, offset, mask, deformableGroups, im2colStep };
  return { outputs: { y: { shape: shapeOf(y), dtype } }, params };
}

export function resolveBackward(
  inputs: Each<BackwardInputs, TensorSpec>,
  settings: Settings,
): Resolved<BackwardOutputs, DeformableConv2dParams> {
  const { params } = resolveForward(inputs, settings);
  const like = (field: Image): TensorSpec => ({ shape: shapeOf(field), dtype: inputs.x.dtype });
  const deformation = { offset: like(params.offset), ...(inputs.mask && { mask: like(params.mask) }) };
  return { outputs: { ...resolveGradients(inputs, params), ...deformation }, params };
}
