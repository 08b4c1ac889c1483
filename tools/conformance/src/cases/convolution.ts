import type { DType, Layout } from '@visionops/core';
import type { Shape } from '@visionops/core/operator';
import fc from 'fast-check';
import { countOf, inLayout, mapValues, reorder } from '../host.js';
import { outputSpecs } from '../operators.js';
import { both, floatDTypes, layouts, type Recipe, range, seeds, wants } from './recipe.js';

export type Convolution = 'conv2d' | 'conv2dTranspose' | 'deformableConv2d';

type Both = readonly [number, number];

/** A layer's sizes. */
export interface Geometry {
  dtype: DType;
  batch: number;
  groups: number;
  /** Channels per group. */
  inputs: number;
  outputs: number;
  /** Window positions per axis: y's size, or x's for the transposed convolution. */
  places: Both;
  kernel: Both;
  stride: Both;
  dilation: Both;
  /** `top, bottom, left, right`, or a rule. */
  padding: readonly number[] | 'same' | 'same-lower';
  /** The batch, and then the image, shrink until the layer has no more multiply-adds than this. */
  budget: number;
}

export type Ranges = { readonly [Name in keyof Geometry]?: fc.Arbitrary<Geometry[Name]> };

const MAX_ELEMENTS = 400_000;

const SMALL: Required<Ranges> = {
  dtype: floatDTypes,
  batch: range(1, 3),
  groups: fc.constant(1),
  inputs: range(1, 9),
  outputs: range(1, 9),
  places: both(range(1, 9)),
  kernel: both(range(1, 4)),
  stride: both(fc.constantFrom(1, 1, 2, 3)),
  dilation: both(fc.constantFrom(1, 1, 1, 2, 3)),
  padding: fc.oneof(
    fc.constantFrom([0, 0, 0, 0], [1, 1, 1, 1]),
    fc.array(range(0, 4), { minLength: 4, maxLength: 4 }),
    fc.constantFrom('same', 'same-lower'),
  ),
  budget: fc.constant(1.5e6),
};

const activations = fc.oneof(
  fc.constant(undefined),
  fc.constantFrom('relu', 'sigmoid', { leakyRelu: 0.1 }, { leakyRelu: 1.5 }, { clamp: [-0.3, 0.7] }),
);

const weightLayouts = fc.oneof(
  fc.constantFrom('OIHW', 'IOHW', 'OHWI', 'HWIO'),
  fc.shuffledSubarray([...'OIHW'], { minLength: 4 }).map((letters) => letters.join('')),
);

/** The choices that do not change which kind of layer it is. */
interface Variant {
  layout: Layout;
  weightLayout: string;
  activation: unknown;
  optional: string[];
  /** Per axis, picks how many pixels lie beyond the last window. */
  slack: Both;
  /** Picks among the divisors of the input channels. */
  deformation: number;
  im2colStep: number;
  want: Recipe['want'];
  seed: number;
}

function withinBudget(layer: Geometry): Geometry {
  const { batch, groups, inputs, outputs, places, kernel, stride, budget } = layer;
  const windows = batch * countOf(places) * groups;
  const elements = windows * Math.max(inputs, outputs) * countOf(stride);
  if (windows * inputs * outputs * countOf(kernel) <= budget && elements <= MAX_ELEMENTS) return layer;
  if (batch > 2 || (batch === 2 && countOf(places) > 64)) return withinBudget({ ...layer, batch: batch - 1 });
  if (countOf(places) === 1) return layer;
  const longer = places[0] > places[1] ? 0 : 1;
  const smaller = places.with(longer, Math.floor(0.9 * places[longer]));
  return withinBudget({ ...layer, places: [smaller[0], smaller[1]] });
}

/** Along one axis: x's size, and the transposed convolution's extra outputs. */
function inputSize(layer: Geometry, axis: number, slack: number, transposed: boolean): Both {
  const [places, stride, dilation] = [layer.places[axis], layer.stride[axis], layer.dilation[axis]];
  const { padding } = layer;
  const span = dilation * (layer.kernel[axis] - 1) + 1;
  const first = typeof padding === 'string' ? 1 : span - padding[2 * axis] - padding[2 * axis + 1];
  if (!transposed) return [Math.max(1, (places - 1) * stride + first + (slack % stride)), 0];
  const extra = slack % (typeof padding === 'string' ? stride : Math.max(stride, dilation));
  return [Math.max(places, Math.ceil((1 - first) / stride) + 1), extra];
}

function recipeOf(name: Convolution, layer: Geometry, variant: Variant): Recipe {
  const { dtype, batch, groups, inputs, outputs, kernel, stride, dilation } = layer;
  const { layout, weightLayout, want, seed } = variant;
  const transposed = name === 'conv2dTranspose';
  const sizes = variant.slack.map((slack, axis) => inputSize(layer, axis, slack, transposed));
  const [top, bottom, left, right] = layer.padding;
  const padding = typeof layer.padding === 'string' ? layer.padding : { top, bottom, left, right };
  const activation = dtype.startsWith('int') ? undefined : variant.activation;
  const options: Record<string, unknown> = {
    layout,
    weightLayout,
    groups,
    stride,
    dilation,
    padding,
    activation,
  };
  if (transposed && typeof padding === 'string') {
    options.outputSize = sizes.map(([size, extra], axis) => size * stride[axis] - extra);
  } else if (transposed) options.outputPadding = sizes.map(([, extra]) => extra);

  const filters = transposed ? [outputs, inputs * groups] : [outputs * groups, inputs];
  const shapes: Record<string, Shape> = {
    x: inLayout([batch, inputs * groups, sizes[0][0], sizes[1][0]], layout),
    weight: reorder([...filters, ...kernel], 'OIHW', weightLayout),
  };
  const specs = mapValues(shapes, (shape) => ({ shape, dtype }));
  const y = outputSpecs(transposed ? name : 'conv2d', specs, options).y.shape;
  if (variant.optional.includes('bias')) shapes.bias = [outputs * groups];
  if (variant.optional.includes('residual')) shapes.residual = y;
  if (name === 'deformableConv2d') {
    const divisors = [1, 2, 3, 4, 5, 6, 8].filter((count) => (inputs * groups) % count === 0);
    const fields = divisors[variant.deformation % divisors.length] * countOf(kernel);
    shapes.offset = y.with(layout.indexOf('C'), 2 * fields);
    if ('mask' in want || variant.optional.includes('mask'))
      shapes.mask = y.with(layout.indexOf('C'), fields);
    options.im2colStep = variant.im2colStep;
  }
  return { name, dtype, shapes, options, want, seed };
}

/** Layers whose sizes come from `ranges`, and are small where it is silent, in every layout and epilogue. */
export function convolutions(name: Convolution, ranges: Ranges): fc.Arbitrary<Recipe> {
  const deformation = name === 'deformableConv2d' ? ['offset', 'mask'] : [];
  const variants = fc.record<Variant>({
    layout: layouts,
    weightLayout: weightLayouts,
    activation: activations,
    optional: fc.subarray(['bias', 'residual', 'mask']),
    slack: both(range(0, 5)),
    deformation: range(0, 11),
    im2colStep: fc.constantFrom(64, 1, 2),
    want: wants(['x', 'weight', 'bias', 'residual', ...deformation]),
    seed: seeds,
  });
  return fc
    .tuple(fc.record<Geometry>({ ...SMALL, ...ranges }), variants)
    .map(([layer, variant]) => recipeOf(name, withinBudget(layer), variant));
}
