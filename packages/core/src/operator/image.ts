import type { Shape, TensorSpec } from '../values/shape.js';
import { oneOf, optional, type Parser } from './options.js';
import { expectRank } from './specs.js';

/** The order of a 4-D activation's axes: batch, channels, height, width. */
export type Layout = 'NCHW' | 'NHWC';

/** The sizes of a 4-D activation, whatever its layout. */
export interface ImageSize {
  readonly batch: number;
  readonly channels: number;
  readonly height: number;
  readonly width: number;
}

/** A 4-D activation as kernels see it. Strides are in elements, and rows follow each other without a gap. */
export interface Image extends ImageSize {
  readonly layout: Layout;
  readonly batchStride: number;
  readonly channelStride: number;
  /** From pixel `row * width + column` to the next. */
  readonly pixelStride: number;
}

/** The parser of the `layout` option. */
export const layoutOption: Parser<Layout> = optional(oneOf('NCHW', 'NHWC'), 'NCHW' as const);

/** A dense image of the given sizes. */
export function image({ batch, channels, height, width }: ImageSize, layout: Layout): Image {
  const [channelStride, pixelStride] = layout === 'NCHW' ? [height * width, 1] : [1, channels];
  const batchStride = channels * height * width;
  return { batch, channels, height, width, layout, batchStride, channelStride, pixelStride };
}

/** Reads a tensor as an image, and refuses any rank but 4. */
export function imageOf(name: string, spec: TensorSpec, layout: Layout): Image {
  expectRank(name, spec, [...layout]);
  const [batch, channels, height, width] = [...'NCHW'].map((axis) => spec.shape[layout.indexOf(axis)]);
  return image({ batch, channels, height, width }, layout);
}

/** An image's shape, in its layout's order. */
export function shapeOf({ batch, channels, height, width, layout }: Image): Shape {
  return layout === 'NCHW' ? [batch, channels, height, width] : [batch, height, width, channels];
}

/** The index of the first pixel of channel `c` of image `n`. */
export function planeStart({ batchStride, channelStride }: Image, n: number, c: number): number {
  return n * batchStride + c * channelStride;
}
