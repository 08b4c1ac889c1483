/**
 * BlurPool (Zhang, "Making Convolutional Networks Shift-Invariant Again"): a 3x3 binomial blur, then every
 * `stride`-th pixel. It is made of a primitive, so it needs no kernel and no backward function of its own.
 */
import type { FloatDType, Layout, Tensor } from '@visionops/core';
import { call, imageOf, integer, layoutOption, optional, refuseShape } from '@visionops/core/operator';
import { type LoweredOperator, lowered, type View, type Windows, window } from '@visionops/core/primitives';

/** The options of `blurPool2d`. */
export interface BlurPool2dOptions {
  /** Default 2. */
  readonly stride?: number;
  /** Default `'NCHW'`. */
  readonly layout?: Layout;
}

/** The filter along one axis. At an edge, the tap that would fall outside is reflected onto the inner one. */
function binomialWindows(length: number, stride: number): Windows {
  // Under inferShape an unknown length is NaN, which passes this check and makes the size unknown too.
  if (length < 2) refuseShape(`x's height and width must be at least 2, got ${length}`);
  return {
    size: Math.ceil(length / stride),
    at(i) {
      const centre = i * stride;
      const isEdge = centre === 0 || centre === length - 1;
      return { first: centre - 1, count: 3, weight: (tap) => (tap === 1 || isEdge ? 0.5 : 0.25) };
    },
  };
}

/** The definition of `blurPool2d`, for `inferShape`. */
export const blurPool2dOp: LoweredOperator<{ x: View }, { y: View }, BlurPool2dOptions> = lowered({
  name: 'blurPool2d',
  inputs: { x: 'required' },
  options: { stride: optional(integer(1), 2), layout: layoutOption },
  lower({ x }: { x: View }, { stride, layout }: Required<BlurPool2dOptions>) {
    const { height, width } = imageOf('x', x, layout);
    const rows = binomialWindows(height, stride);
    const columns = binomialWindows(width, stride);
    return { y: window(x, { combine: 'sum', axis: layout.indexOf('H'), rows, columns }) };
  },
});

/** Shrinks an image by `stride`, blurring it first so that a small shift of x changes the result little. */
export function blurPool2d<D extends FloatDType>(x: Tensor<D>, options?: BlurPool2dOptions): Tensor<D> {
  return call(blurPool2dOp, { x }, options).y as Tensor<D>;
}
