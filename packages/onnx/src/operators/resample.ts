import type { Tensor } from '@visionops/core';
import { formatShape } from '@visionops/core/operator';
import { axesIn, indices } from '@visionops/core/primitives';
import {
  type CoordinateMode,
  gridSample,
  type NearestMode,
  type ResizeOptions,
  resize,
} from '@visionops/resample';
import { refuseFeature, refuseModel } from '../errors.js';
import { elementCount, type Operand } from '../values.js';
import type { Node, Translators } from './node.js';

const MODES = {
  nearest: 'nearest',
  linear: 'bilinear',
  bilinear: 'bilinear',
  cubic: 'bicubic',
  bicubic: 'bicubic',
} as const;
const ASPECT_RULES = { stretch: undefined, not_larger: 'not-larger', not_smaller: 'not-smaller' } as const;
const PADDING_MODES = { zeros: 'zeros', border: 'border', reflection: 'reflection' } as const;

/** What becomes of each of x's axes. */
interface Target {
  /** Whether `amounts` are sizes, and not factors. */
  readonly isSize: boolean;
  readonly amounts: readonly number[];
  /** Starts, then ends. */
  readonly roi?: readonly number[] | undefined;
}

function resizeAxes(
  node: Node,
  { isSize, amounts, roi }: Target,
  options: ResizeOptions,
  aspectAxes?: number[],
): Operand {
  const { shape } = node.input(0);
  const rank = shape.length;
  if (amounts.length !== rank)
    refuseModel(`${formatShape(shape)} needs ${rank} scales or sizes, got [${amounts}]`);
  node.fit(shape.map((size, axis) => Math.max(0, isSize ? amounts[axis] : Math.floor(size * amounts[axis]))));
  const isCropped = (axis: number): boolean =>
    roi !== undefined && (roi[axis] !== 0 || roi[axis + rank] !== 1);
  const changed =
    aspectAxes ??
    indices(rank).filter((axis) => amounts[axis] !== (isSize ? shape[axis] : 1) || isCropped(axis));
  if (changed.length === 0) return node.input(0);

  /** `second` is absent for a column of width 1. */
  const over = (image: Tensor, layout: 'NCHW' | 'NHWC', first: number, second?: number): Tensor => {
    const [amount, start, end] =
      second === undefined ? [1, 0, 1] : [amounts[second], roi?.[second], roi?.[second + rank]];
    return resize(image, {
      ...options,
      layout,
      [isSize ? 'size' : 'scaleFactor']: [amounts[first], amount],
      roi: roi && [roi[first], start ?? 0, roi[first + rank], end ?? 1],
    });
  };
  const first = [2, 1].find(
    (axis) => rank === 4 && changed.every((other) => other === axis || other === axis + 1),
  );
  if (aspectAxes && (!first || changed.length !== 2))
    refuseFeature("keep_aspect_ratio_policy on other axes than an image's two");
  if (first) return over(node.tensor(0), first === 2 ? 'NCHW' : 'NHWC', first, first + 1);

  // Every filter is separable, so any other axes are resized in turn.
  return changed.reduce<Tensor>((x, axis) => {
    const [outer, inner] = [x.shape.slice(0, axis), x.shape.slice(axis + 1)];
    const y = over(x.reshape([elementCount(outer), x.shape[axis], 1, elementCount(inner)]), 'NHWC', axis);
    return y.reshape([...outer, y.shape[1], ...inner]);
  }, node.tensor(0));
}

/** Upsample, and Resize at opset 10. */
function scaled(node: Node): Operand {
  const amounts = node.numbers(1) ??
    node.floats('scales') ?? [1, 1, node.float('height_scale'), node.float('width_scale')];
  const mode = node.choice('mode', 'nearest', MODES);
  // The specification is silent on the rounding, and this is onnxruntime's.
  const nearestMode = amounts.some((factor) => factor < 1) ? 'ceil' : 'floor';
  return resizeAxes(node, { isSize: false, amounts }, { mode, coordinateMode: 'asymmetric', nearestMode });
}

function resized(node: Node): Operand {
  if (node.opset < 11) return scaled(node);
  const { shape } = node.input(0);
  const axes = axesIn(shape.length, node.ints('axes') ?? indices(shape.length));
  const everyAxis = (values: readonly number[], otherwise: (axis: number) => number): number[] => {
    if (values.length !== axes.length)
      refuseModel(`it needs a scale, size or bound for each of ${axes.length} axes, got [${values}]`);
    return shape.map((_, axis) => values[axes.indexOf(axis)] ?? otherwise(axis));
  };
  const word = (name: string, fallback: string): string => node.string(name, fallback).replaceAll('_', '-');
  const coordinateMode = word('coordinate_transformation_mode', 'half_pixel') as CoordinateMode;
  const [bounds, scales, sizes] = [1, 2, 3].map((index) => node.numbers(index) ?? []);
  const isSize = sizes.length > 0;
  const amounts = isSize ? everyAxis(sizes, (axis) => shape[axis]) : everyAxis(scales, () => 1);
  const roi =
    coordinateMode === 'tf-crop-and-resize'
      ? [
          ...everyAxis(bounds.slice(0, axes.length), () => 0),
          ...everyAxis(bounds.slice(axes.length), () => 1),
        ]
      : undefined;
  const mode = node.choice('mode', 'nearest', MODES);
  const keepAspectRatio = isSize
    ? node.choice('keep_aspect_ratio_policy', 'stretch', ASPECT_RULES)
    : undefined;
  const options = {
    mode,
    coordinateMode,
    keepAspectRatio,
    nearestMode: word('nearest_mode', 'round_prefer_floor') as NearestMode,
    cubicCoefficient: node.float('cubic_coeff_a', -0.75),
    excludeOutside: node.flag('exclude_outside'),
    antialias: node.flag('antialias') && mode !== 'nearest',
    extrapolationValue: node.float('extrapolation_value', 0),
  };
  return resizeAxes(node, { isSize, amounts, roi }, options, keepAspectRatio && axes);
}

export const RESAMPLING: Translators = {
  Resize: { settings: [1, 2, 3], run: resized },
  Upsample: { settings: [1], run: scaled },
  GridSample: {
    inputs: 2,
    run: (node) =>
      gridSample(node.tensor(0), node.tensor(1), {
        mode: node.choice('mode', 'linear', MODES),
        paddingMode: node.choice('padding_mode', 'zeros', PADDING_MODES),
        alignCorners: node.flag('align_corners'),
      }),
  },
};
