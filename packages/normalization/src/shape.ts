/** The checks, and the views that line a weight up with x. */
import type { Layout } from '@visionops/core';
import { expectDType, expectShape, FLOAT_DTYPES, formatShape, refuseShape } from '@visionops/core/operator';
import { reshape, type View } from '@visionops/core/primitives';

export function channelAxisOf({ shape }: View, layout: Layout): number {
  const axes = layout === 'NCHW' ? '[N, C, ...]' : '[N, ..., C]';
  if (shape.length < 2) refuseShape(`x must have 2 or more dimensions, ${axes}, got ${formatShape(shape)}`);
  return layout === 'NCHW' ? 1 : shape.length - 1;
}

/** Checks x and its parameters, which have the sizes of `axes`, and gives those with x's rank. */
export function alongAxes<Given extends Readonly<Record<string, View | undefined>>>(
  x: View,
  axes: readonly number[],
  parameters: Given,
): Given {
  expectDType('x', x, FLOAT_DTYPES);
  const sizes = x.shape.filter((_, axis) => axes.includes(axis));
  const spread = x.shape.map((size, axis) => (axes.includes(axis) ? size : 1));
  const why = `x is ${formatShape(x.shape)}, and they run along ${axes.length === 1 ? 'axis' : 'axes'} ${axes.join(', ')}`;
  const entries = Object.entries(parameters).map(([name, parameter]) => {
    expectDType(name, parameter, x.dtype === 'float16' ? ['float16', 'float32'] : [x.dtype]);
    expectShape(name, parameter, sizes, why);
    return [name, parameter && reshape(parameter, spread)];
  });
  return Object.fromEntries(entries);
}
