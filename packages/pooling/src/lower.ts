/** Every pool is the `window` primitive, with its own taps along each axis. */
import type { DType, Layout } from '@visionops/core';
import { type Axis, slide } from '@visionops/core/convolution';
import { expectDType, FLOAT_DTYPES, formatShape, imageOf, refuseShape } from '@visionops/core/operator';
import {
  convert,
  reduce,
  type View,
  type WindowOptions,
  type Windows,
  window,
} from '@visionops/core/primitives';
import type { AdaptiveSettings, AvgPoolSettings, MaxPoolSettings } from './options.js';

export type Views<Name extends string> = Record<Name, View>;

type Geometry = Omit<WindowOptions, 'combine'>;

/** Windows take floats. These hold each integer exactly. */
const EXACT_FLOATS: Partial<Record<DType, DType>> = { uint8: 'float32', int8: 'float32', int32: 'float64' };

function geometryOf(x: View, layout: Layout, along: (length: number, axis: Axis) => Windows): Geometry {
  const { height, width } = imageOf('x', x, layout);
  if (height === 0 || width === 0) refuseShape(`x must have a pixel to pool, got ${formatShape(x.shape)}`);
  return { axis: layout.indexOf('H'), rows: along(height, 0), columns: along(width, 1) };
}

function sliding(x: View, settings: MaxPoolSettings & Partial<AvgPoolSettings>): Geometry {
  const { kernelSize, stride: strides = kernelSize, ceilMode, countIncludePad, divisorOverride } = settings;
  return geometryOf(x, settings.layout, (length, axis) => {
    const [placed, size] = slide(length, kernelSize[axis], axis, { ...settings, stride: strides }, ceilMode);
    const { kernel, stride, dilation, before, after } = placed;
    const [low, high] = countIncludePad ? [-before, length + after] : [0, length];
    const at: Windows['at'] = (i) => {
      const first = i * stride - before;
      const tapsBelow = (end: number): number =>
        Math.min(kernel, Math.max(0, Math.ceil((end - first) / dilation)));
      const counted = tapsBelow(high) - tapsBelow(low);
      const divisor = divisorOverride ? [divisorOverride, 1][axis] : counted;
      return { first, count: kernel, weight: () => 1 / divisor };
    };
    return { size, step: dilation, at };
  });
}

function adaptive(x: View, { outputSize, layout }: AdaptiveSettings): Geometry {
  return geometryOf(x, layout, (length, axis) => {
    const size = outputSize[axis];
    const at: Windows['at'] = (i) => {
      const first = Math.floor((i * length) / size);
      const count = Math.ceil(((i + 1) * length) / size) - first;
      return { first, count, weight: () => 1 / count };
    };
    return { size, at };
  });
}

function comparable(x: View): View {
  expectDType('x', x, [...FLOAT_DTYPES, 'uint8', 'int8', 'int32']);
  return convert(x, EXACT_FLOATS[x.dtype] ?? x.dtype);
}

function maxima(x: View, geometry: Geometry): View {
  return convert(window(comparable(x), { ...geometry, combine: 'max' }), x.dtype);
}

export function lowerMaxPool({ x }: Views<'x'>, settings: MaxPoolSettings): Views<'y'> {
  return { y: maxima(x, sliding(x, settings)) };
}

export function lowerMaxPoolWithIndices(
  { x }: Views<'x'>,
  settings: MaxPoolSettings,
): Views<'y' | 'indices'> {
  const geometry = sliding(x, settings);
  const argmax = window(comparable(x), { ...geometry, combine: 'argmax' });
  return { y: maxima(x, geometry), indices: convert(argmax, 'int64') };
}

export function lowerAvgPool({ x }: Views<'x'>, settings: AvgPoolSettings): Views<'y'> {
  return { y: window(x, { ...sliding(x, settings), combine: 'sum' }) };
}

export function lowerAdaptiveAvgPool({ x }: Views<'x'>, settings: AdaptiveSettings): Views<'y'> {
  expectDType('x', x, FLOAT_DTYPES);
  const geometry = adaptive(x, settings);
  const { axis, rows, columns } = geometry;
  if (rows.size > 1 || columns.size > 1) return { y: window(x, { ...geometry, combine: 'sum' }) };
  return { y: reduce(['div', ['sum', x], x.shape[axis] * x.shape[axis + 1]], [axis, axis + 1]) };
}

/** Even at 1x1 this is a window, since a reduction would share the gradient among equal maxima. */
export function lowerAdaptiveMaxPool({ x }: Views<'x'>, settings: AdaptiveSettings): Views<'y'> {
  return { y: maxima(x, adaptive(x, settings)) };
}
