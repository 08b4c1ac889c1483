/** Wide layers, where a backend may use a fast algorithm, and the values of real images that those get wrong. */
import type { DType, Layout } from '@visionops/core';
import type { Shape } from '@visionops/core/operator';
import { backwardCall, type Call } from '../execute.js';
import { generate, type HostTensor, inLayout } from '../host.js';
import { type Options, outputSpecs } from '../operators.js';
import type { Random } from '../random.js';

export interface Layer {
  readonly title: string;
  readonly name: 'conv2d' | 'conv2dTranspose';
  /** As NCHW. */
  readonly x: Shape;
  readonly weight: Shape;
  readonly options: Options;
}

export const LAYERS: readonly Layer[] = [
  { title: '3x3', name: 'conv2d', x: [1, 32, 20, 23], weight: [32, 32, 3, 3], options: { padding: 1 } },
  {
    title: 'transposed',
    name: 'conv2dTranspose',
    x: [1, 32, 15, 15],
    weight: [32, 32, 4, 4],
    options: { stride: 2, padding: 1 },
  },
  { title: 'strided', name: 'conv2d', x: [1, 32, 29, 29], weight: [32, 32, 3, 3], options: { stride: 2 } },
  {
    title: 'dilated',
    name: 'conv2d',
    x: [1, 32, 23, 16],
    weight: [32, 32, 3, 3],
    options: { dilation: 2, padding: 2 },
  },
  {
    title: '5x5 in groups',
    name: 'conv2d',
    x: [2, 40, 12, 12],
    weight: [64, 20, 5, 5],
    options: { groups: 2, padding: 2 },
  },
];

/** Gives the value of an image's pixel, or of a kernel's tap. `first` says whether it is the first channel or filter. */
export type Pattern = (row: number, column: number, first: boolean) => number;

/** How a call's tensors are stored. */
export interface Storage {
  readonly dtype: DType;
  readonly layout: Layout;
}

export function image(shape: Shape, { dtype, layout }: Storage, pattern: Pattern): HostTensor {
  const [, channels, height, width] = shape;
  return generate({ shape: inLayout(shape, layout), dtype }, (i) => {
    const [pixel, channel] =
      layout === 'NHWC' ? [Math.floor(i / channels), i % channels] : [i, Math.floor(i / (height * width))];
    return pattern(Math.floor(pixel / width) % height, pixel % width, channel % channels === 0);
  });
}

/** The three results of a layer. */
export type Result = 'y' | 'dx' | 'dweight';

export type Patterns = Readonly<Record<'x' | 'dy' | 'weight', Pattern>>;

export function callFor(layer: Layer, result: Result, storage: Storage, patterns: Patterns): Call {
  const x = image(layer.x, storage, patterns.x);
  const weight = image(layer.weight, { ...storage, layout: 'NCHW' }, patterns.weight);
  const forward = {
    name: layer.name,
    inputs: { x, weight },
    options: { ...layer.options, layout: storage.layout },
  };
  if (result === 'y') return forward;
  const planar = { x: { shape: layer.x, dtype: x.dtype }, weight };
  const dy = image(outputSpecs(layer.name, planar, layer.options).y.shape, storage, patterns.dy);
  if (result === 'dx') return backwardCall(forward, { dy }, { x: 'new' });
  // Added to zeros, so that a backend that starts again cannot leave its first attempt behind.
  return backwardCall(forward, { dy }, { weight: { add: generate(weight, () => 0) } });
}

/** Like trained weights on ordinary features. */
export function ordinary(random: Random): Patterns {
  return {
    x: () => random.between(-1, 1),
    dy: () => random.between(-1, 1),
    weight: () => random.between(-0.1, 0.1),
  };
}
