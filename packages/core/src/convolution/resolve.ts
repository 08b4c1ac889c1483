import type { Each } from '../operator/definition.js';
import { type Image, image, imageOf, shapeOf } from '../operator/image.js';
import { differ, expectDType, expectRank, expectShape, knownOr, refuseShape } from '../operator/specs.js';
import type { DType } from '../values/dtype.js';
import { OpError } from '../values/errors.js';
import { fromFloat16, toFloat16 } from '../values/float16.js';
import { formatShape, type TensorSpec } from '../values/shape.js';
import type { ActivationParams, ConvolutionSettings } from './options.js';
import type { ConvolutionBackwardInputs, ConvolutionGradients, ConvolutionInputs } from './tensors.js';
import { type Axis, slide, type Window } from './window.js';

/** A weight's strides in elements, along its O, I, H and W axes. */
export interface WeightStrides {
  readonly output: number;
  readonly input: number;
  readonly row: number;
  readonly column: number;
}

/**
 * What a convolution kernel gets, forward and backward. The windows slide over x, one per pixel of y; for
 * the transposed convolution they slide over y, one per pixel of x.
 */
export interface ConvolutionParams {
  readonly x: Image;
  readonly y: Image;
  readonly weight: WeightStrides;
  readonly rows: Window;
  readonly columns: Window;
  readonly groups: number;
  readonly activation: ActivationParams;
}

/** Where the three convolutions differ. */
export interface ConvolutionRules {
  /** The result's dtype. */
  readonly dtype: DType;
  /** Whether the weight holds all input channels and one group's outputs, instead of the reverse. */
  readonly transposed?: boolean;
  /** The window and y's size along an axis, given x's size and the kernel's. By default, conv2d's. */
  readonly axis?: (size: number, kernel: number, axis: Axis) => [Window, number];
}

/** A clamped y holds its bound as rounded to y's dtype, so that is the bound its derivative must compare with. */
function withBoundsIn(dtype: DType, activation: ActivationParams): ActivationParams {
  if (activation.kind !== 'clamp' || dtype === 'float64') return activation;
  const bounds = [activation.low, activation.high];
  const [low, high] = dtype === 'float16' ? fromFloat16(toFloat16(bounds)) : new Float32Array(bounds);
  return { kind: 'clamp', low, high };
}

function readWeight(
  spec: TensorSpec,
  { weightLayout, kernelSize }: ConvolutionSettings,
): [number[], WeightStrides] {
  expectRank('weight', spec, [...weightLayout]);
  const axes = [...'OIHW'].map((letter) => weightLayout.indexOf(letter));
  const [outputs, inputs, ...kernel] = axes.map((axis) => spec.shape[axis]);
  const [output, input, row, column] = axes.map((axis) =>
    spec.shape.slice(axis + 1).reduce((a, b) => a * b, 1),
  );
  if (kernel.includes(0)) refuseShape(`weight must have a tap, got a kernel of ${formatShape(kernel)}`);
  if (kernelSize?.some((size, axis) => differ(size, kernel[axis]))) {
    refuseShape(`kernelSize must be the weight's ${formatShape(kernel)}, got ${formatShape(kernelSize)}`);
  }
  const known = kernel.map((size, axis) => knownOr(size, kernelSize?.[axis] ?? size));
  return [[outputs, inputs, ...known], { output, input, row, column }];
}

/** Checks a convolution's tensors against each other and its options, and works out its geometry. */
export function resolveConvolution(
  { x: xSpec, weight: weightSpec, bias, residual }: Each<ConvolutionInputs, TensorSpec>,
  settings: ConvolutionSettings,
  rules: ConvolutionRules,
): ConvolutionParams {
  const { groups, layout, outChannels } = settings;
  const activation = withBoundsIn(rules.dtype, settings.activation);
  expectDType('weight', weightSpec, [xSpec.dtype]);
  expectDType('bias', bias, [rules.dtype]);
  expectDType('residual', residual, [rules.dtype]);
  const x = imageOf('x', xSpec, layout);
  const [[o, i, kernelHeight, kernelWidth], weight] = readWeight(weightSpec, settings);

  const [inputs, outputs] = rules.transposed ? [i, o * groups] : [i * groups, o];
  const source = `weight ${formatShape(weightSpec.shape)} as ${settings.weightLayout}, groups ${groups}`;
  if (differ(x.channels, inputs)) {
    refuseShape(
      `x must have ${inputs} channels (${source}), got ${x.channels} in ${layout} ${formatShape(xSpec.shape)}`,
    );
  }
  if (differ(outChannels ?? outputs, outputs)) {
    refuseShape(`outChannels must be ${outputs} (${source}), got ${outChannels}`);
  }
  const [channels] = expectShape(
    'bias',
    bias,
    [knownOr(outputs, outChannels ?? outputs)],
    'one per output channel',
  );
  for (const [side, count] of [
    ['input', knownOr(x.channels, inputs)],
    ['output', channels],
  ] as const) {
    if (count % groups > 0) refuseShape(`groups must divide the ${count} ${side} channels, got ${groups}`);
  }

  const along = rules.axis ?? ((size, kernel, axis) => slide(size, kernel, axis, settings));
  const [rows, height] = along(x.height, kernelHeight, 0);
  const [columns, width] = along(x.width, kernelWidth, 1);
  const expected = shapeOf(image({ batch: x.batch, channels, height, width }, layout));
  const shape = expectShape('residual', residual, expected, 'the shape of y');
  return {
    x,
    y: imageOf('y', { shape, dtype: rules.dtype }, layout),
    weight,
    rows,
    columns,
    groups,
    activation,
  };
}

/** Checks a backward call's `dy` and `y` against the forward's geometry, and gives each gradient's spec. */
export function resolveGradients(
  { dy, y, x, weight }: Each<ConvolutionBackwardInputs, TensorSpec>,
  params: ConvolutionParams,
): Each<ConvolutionGradients, TensorSpec> {
  const { dtype } = x;
  if (!y && params.activation.kind !== 'none') {
    throw new OpError(
      'INVALID_ARGUMENT',
      "y, the forward's result, is needed to differentiate the activation",
    );
  }
  expectDType('dy', dy, [dtype]);
  expectDType('y', y, [dtype]);
  const shape = expectShape('y', y, expectShape('dy', dy, shapeOf(params.y), 'the shape of y'));
  const { batch, channels } = imageOf('dy', { shape, dtype }, params.y.layout);
  return {
    x: { shape: x.shape.with(0, batch), dtype },
    weight,
    bias: { shape: [channels], dtype },
    residual: { shape, dtype },
  };
}
