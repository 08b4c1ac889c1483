import {
  checkSize,
  type Each,
  expectDType,
  expectShape,
  FLOAT_DTYPES,
  type Image,
  image,
  imageOf,
  type Resolved,
  shapeOf,
  type TensorSpec,
} from '@visionops/core/operator';
import type { AlignSettings, InputShape, Settings } from './options.js';

export interface Inputs {
  x: Float64Array;
  rois: Float64Array;
}

export interface Outputs {
  y: Float64Array;
}

export interface ArgmaxOutputs extends Outputs {
  argmax: Int32Array;
}

export interface AlignBackwardInputs {
  dy: Float64Array;
  rois: Float64Array;
}

export interface PoolBackwardInputs extends AlignBackwardInputs {
  argmax: Int32Array;
}

export type AlignGradients = Pick<Inputs, 'x'>;

/** What a roiPool kernel gets, forward and backward. y's batch is the boxes. */
export interface RoiPoolParams {
  readonly x: Image;
  readonly y: Image;
  readonly spatialScale: number;
  /** The precision of box arithmetic, in which each operation is rounded on its own. */
  readonly boxDType: 'float32' | 'float64';
}

/** What a roiAlign kernel gets, forward and backward. */
export interface RoiAlignParams extends RoiPoolParams {
  readonly aligned: boolean;
  /** 0 is adaptive. */
  readonly samplingRatio: number;
}

export function resolvePool(
  inputs: Each<Inputs, TensorSpec>,
  settings: Settings,
): Resolved<Outputs, RoiPoolParams> {
  const { dtype } = inputs.x;
  const {
    outputSize: [height, width],
    spatialScale,
    layout,
  } = settings;
  expectDType('x', inputs.x, FLOAT_DTYPES);
  // float16 cannot hold large coordinates.
  expectDType('rois', inputs.rois, dtype === 'float16' ? [dtype, 'float32'] : [dtype]);
  const x = imageOf('x', inputs.x, layout);
  const [boxes] = expectShape('rois', inputs.rois, [Number.NaN, 5], 'batch index, x1, y1, x2, y2');
  const y = image({ batch: boxes, channels: x.channels, height, width }, layout);
  const boxDType = dtype === 'float64' ? dtype : 'float32';
  return { outputs: { y: { shape: shapeOf(y), dtype } }, params: { x, y, spatialScale, boxDType } };
}

export function resolvePoolWithArgmax(
  inputs: Each<Inputs, TensorSpec>,
  settings: Settings,
): Resolved<ArgmaxOutputs, RoiPoolParams> {
  const {
    outputs: { y },
    params,
  } = resolvePool(inputs, settings);
  return { outputs: { y, argmax: { shape: y.shape, dtype: 'int32' } }, params };
}

function withSampling(params: RoiPoolParams, { aligned, samplingRatio }: AlignSettings): RoiAlignParams {
  return { ...params, aligned, samplingRatio: Math.max(samplingRatio, 0) };
}

export function resolveAlign(
  inputs: Each<Inputs, TensorSpec>,
  settings: AlignSettings,
): Resolved<Outputs, RoiAlignParams> {
  const { outputs, params } = resolvePool(inputs, settings);
  return { outputs, params: withSampling(params, settings) };
}

/** A backward call's settings, given the forward call. */
export function withInputShape(settings: Settings, { x }: Each<Inputs, TensorSpec>): Settings & InputShape {
  return { ...settings, inputShape: x.shape };
}

function resolveBackward(
  { dy, rois }: Each<AlignBackwardInputs, TensorSpec>,
  settings: Settings & InputShape,
): Resolved<AlignGradients, RoiPoolParams> {
  const x = { shape: settings.inputShape, dtype: dy.dtype };
  expectDType('dy', dy, FLOAT_DTYPES);
  imageOf('inputShape', x, settings.layout);
  checkSize('x', x.shape);
  const { outputs, params } = resolvePool({ x, rois }, settings);
  expectShape('dy', dy, outputs.y.shape, 'the shape of y');
  return { outputs: { x }, params };
}

export function resolvePoolBackward(
  inputs: Each<PoolBackwardInputs, TensorSpec>,
  settings: Settings & InputShape,
): Resolved<Inputs, RoiPoolParams> {
  const { outputs, params } = resolveBackward(inputs, settings);
  expectDType('argmax', inputs.argmax, ['int32']);
  expectShape('argmax', inputs.argmax, shapeOf(params.y), 'the shape of y');
  return { outputs: { x: outputs.x, rois: inputs.rois }, params };
}

export function resolveAlignBackward(
  inputs: Each<AlignBackwardInputs, TensorSpec>,
  settings: AlignSettings & InputShape,
): Resolved<AlignGradients, RoiAlignParams> {
  const { outputs, params } = resolveBackward(inputs, settings);
  return { outputs, params: withSampling(params, settings) };
}
