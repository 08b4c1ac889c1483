import { OpError } from '@visionops/core';
import {
  AXIS_NAMES,
  type Axis,
  type ConvolutionBackwardInputs,
  type ConvolutionGradients,
  type ConvolutionInputs,
  type ConvolutionParams,
  resolveConvolution,
  resolveGradients,
  spanOf,
  type Window,
  windowOver,
} from '@visionops/core/convolution';
import {
  type Each,
  expectDType,
  FLOAT_DTYPES,
  type Resolved,
  refuseOption,
  refuseShape,
  shapeOf,
  type TensorSpec,
} from '@visionops/core/operator';
import type { Settings } from './options.js';

export interface Outputs {
  y: Float64Array;
}

function checkOutputPadding({ outputPadding, outputSize, padding, stride, dilation }: Settings): void {
  if (!outputPadding) return;
  if (outputSize || typeof padding === 'string') {
    const other = outputSize ? 'outputSize' : `padding '${padding}'`;
    throw new OpError(
      'INVALID_OPTION',
      `outputPadding cannot be given with ${other}, which sets the size itself`,
    );
  }
  const limits = stride.map((step, axis) => Math.max(step, dilation[axis]));
  if (outputPadding.some((extra, axis) => extra >= limits[axis])) {
    refuseOption(
      'outputPadding',
      `below max(stride, dilation), which is [${limits.join(', ')}]`,
      outputPadding,
    );
  }
}

/** The smallest, the default and the largest output size that `size` inputs can give. */
function outputRange(size: number, kernel: number, axis: Axis, settings: Settings): [number, number, number] {
  const stride = settings.stride[axis];
  if (typeof settings.padding === 'string') return [(size - 1) * stride + 1, size * stride, size * stride];
  const [before, after] = settings.padding[axis];
  const dilation = settings.dilation[axis];
  const smallest = (size - 1) * stride + spanOf({ kernel, dilation }) - before - after;
  return [
    smallest,
    smallest + (settings.outputPadding?.[axis] ?? 0),
    smallest + Math.max(stride, dilation) - 1,
  ];
}

function spread(size: number, kernel: number, axis: Axis, settings: Settings): [Window, number] {
  const [smallest, usual, largest] = outputRange(size, kernel, axis, settings);
  const output = settings.outputSize?.[axis] ?? usual;
  const name = AXIS_NAMES[axis];
  if (output < smallest || output > largest) {
    refuseShape(`outputSize's ${name} must be from ${smallest} to ${largest} for x's ${size}, got ${output}`);
  }
  if (output < 1)
    refuseShape(`y's ${name} must be at least 1, but x's ${size} and the padding leave ${output}`);
  return [windowOver(output, kernel, axis, settings), output];
}

export function resolveForward(
  inputs: Each<ConvolutionInputs, TensorSpec>,
  settings: Settings,
): Resolved<Outputs, ConvolutionParams> {
  checkOutputPadding(settings);
  expectDType('x', inputs.x, FLOAT_DTYPES);
  const { dtype } = inputs.x;
  const params = resolveConvolution(inputs, settings, {
    dtype,
    transposed: true,
    axis: (size, kernel, axis) => spread(size, kernel, axis, settings),
  });
  return { outputs: { y: { shape: shapeOf(params.y), dtype } }, params };
}

export function resolveBackward(
  inputs: Each<ConvolutionBackwardInputs, TensorSpec>,
  settings: Settings,
): Resolved<ConvolutionGradients, ConvolutionParams> {
  const { params } = resolveForward(inputs, settings);
  return { outputs: resolveGradients(inputs, params), params };
}
