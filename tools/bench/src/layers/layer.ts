import { conv2dOp } from '@visionops/conv2d';
import { conv2dTransposeOp } from '@visionops/conv2d-transpose';
import { inferShape, type Pair, type Spec } from '@visionops/core';

/** NCHW sizes, or a weight's in its operator's default order. */
export type Sizes = readonly [number, number, number, number];

interface Window {
  readonly stride: Pair;
  readonly padding: Pair;
  readonly dilation: Pair;
  readonly groups: number;
  readonly outputPadding?: Pair;
  readonly deformableGroups?: number;
}

/** How a network uses a convolution. Peers choose other kernels by these, so they must be the network's own. */
interface Use {
  /** A layer that BatchNorm follows has none, as a rule. */
  readonly hasBias: boolean;
  /** It reads the image, so training needs no gradient of its input. */
  readonly isFirst: boolean;
  /** A `rewritten` weight is new in every call, so nobody can pack it once. Half of a `denormal` one has been pruned to 1e-40 or so. */
  readonly weights: 'usual' | 'rewritten' | 'denormal';
}

export interface ConvolutionLayer extends Use {
  readonly op: 'conv2d' | 'conv2dTranspose' | 'deformableConv2d';
  readonly name: string;
  readonly input: Sizes;
  readonly weight: Sizes;
  readonly options: Window;
}

export interface RoiLayer {
  readonly op: 'roiPool' | 'roiAlign';
  readonly name: string;
  readonly input: Sizes;
  readonly boxes: number;
  readonly options: {
    readonly outputSize: number;
    readonly spatialScale: number;
    readonly samplingRatio?: number;
  };
}

interface ShiftLayer {
  readonly op: 'temporalShift';
  readonly name: string;
  readonly input: Sizes;
  readonly options: { readonly segments: number; readonly shiftRatio: number };
}

export type Layer = ConvolutionLayer | RoiLayer | ShiftLayer;
export type Op = Layer['op'];

function convolution(op: ConvolutionLayer['op']) {
  return (
    name: string,
    input: Sizes,
    weight: Sizes,
    details: Partial<Window & Use> = {},
  ): ConvolutionLayer => {
    const { hasBias = false, isFirst = false, weights = 'usual', ...window } = details;
    const options = { stride: 1, padding: 0, dilation: 1, groups: 1, ...window };
    return { op, name, input, weight, options, hasBias, isFirst, weights };
  };
}

function roi(op: RoiLayer['op']) {
  return (name: string, input: Sizes, boxes: number, options: RoiLayer['options']): RoiLayer => {
    return { op, name, input, boxes, options };
  };
}

export const conv = convolution('conv2d');
export const transposed = convolution('conv2dTranspose');
export const deformable = convolution('deformableConv2d');
export const pool = roi('roiPool');
export const align = roi('roiAlign');

export function shift(name: string, input: Sizes, options: ShiftLayer['options']): Layer {
  return { op: 'temporalShift', name, input, options };
}

/** The operators that peers also have channels-last kernels for. */
export function isPlainConvolution(op: Op): boolean {
  return op === 'conv2d' || op === 'conv2dTranspose';
}

export function product(sizes: readonly number[]): number {
  return sizes.reduce((total, size) => total * size, 1);
}

export function outputShape(layer: Layer): Sizes {
  if (layer.op === 'temporalShift') return layer.input;
  if ('boxes' in layer)
    return [layer.boxes, layer.input[1], layer.options.outputSize, layer.options.outputSize];
  const spec = (shape: Sizes): Spec => ({ shape, dtype: 'float32' });
  const inputs = { x: spec(layer.input), weight: spec(layer.weight) };
  const { deformableGroups: _, ...window } = layer.options;
  const { y } = inferShape(layer.op === 'conv2dTranspose' ? conv2dTransposeOp : conv2dOp, inputs, window);
  return y.shape as Sizes;
}

/** The multiplies and adds of a direct convolution, whichever algorithm runs. */
export function forwardFlops(layer: ConvolutionLayer): number {
  const [batch, , height, width] = layer.op === 'conv2dTranspose' ? layer.input : outputShape(layer);
  return 2 * batch * height * width * product(layer.weight);
}

/** `layer` on `factor` times as many images, and as many more boxes. */
export function batched(layer: Layer, factor: number): Layer {
  const [batch, ...image] = layer.input;
  const input: Sizes = [factor * batch, ...image];
  return 'boxes' in layer ? { ...layer, input, boxes: factor * layer.boxes } : { ...layer, input };
}

/** The factor that fills a large card: 20 GFLOP of work, unless a tensor would pass 2^24 elements first. */
export function fillingBatch(layer: Layer): number {
  const largest = Math.max(product(layer.input), product(outputShape(layer)));
  const byWork = 'weight' in layer ? 2e10 / forwardFlops(layer) : Number.POSITIVE_INFINITY;
  return Math.ceil(Math.min(byWork, 2 ** 24 / largest));
}
