import type { DType, FloatDType, Tensor } from '@visionops/core';
import { call } from '@visionops/core/operator';
import { type LoweredOperator, lowered, type View } from '@visionops/core/primitives';
import { lowerGridSample } from './grid-sample.js';
import { type GridSampleOptions, gridSampleSchema, type ResizeOptions, resizeSchema } from './options.js';
import { lowerResize } from './resize.js';

/** The definition of `resize`, for `inferShape`. */
export const resizeOp: LoweredOperator<
  Record<'x', View>,
  Record<'y', View>,
  ResizeOptions
> = /* @__PURE__ */ lowered({
  name: 'resize',
  inputs: { x: 'required' },
  options: resizeSchema,
  lower: lowerResize,
});

/** x at another height and width, as by PyTorch's `interpolate` or ONNX's Resize. */
export function resize<D extends DType>(x: Tensor<D>, options: ResizeOptions): Tensor<D> {
  return call(resizeOp, { x }, options).y as Tensor<D>;
}

/** The definition of `gridSample`, for `inferShape`. */
export const gridSampleOp: LoweredOperator<
  Record<'x' | 'grid', View>,
  Record<'y', View>,
  GridSampleOptions
> = /* @__PURE__ */ lowered({
  name: 'gridSample',
  inputs: { x: 'required', grid: 'required' },
  options: gridSampleSchema,
  lower: lowerGridSample,
});

/**
 * x's values at the points of `grid`, which is `[N, height, width, 2]` and holds x then y, each from -1 to 1
 * across the image. A volume has a depth before its height, and z after y.
 */
export function gridSample<D extends DType>(
  x: Tensor<D>,
  grid: Tensor<FloatDType>,
  options?: GridSampleOptions,
): Tensor<D> {
  return call(gridSampleOp, { x, grid }, options).y as Tensor<D>;
}
