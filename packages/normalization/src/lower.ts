/** The normalizations as primitives. A variance is taken about the mean, since E[x²] - mean² cancels. */
import type { Layout } from '@visionops/core';
import {
  elementCount,
  expectDType,
  FLOAT_DTYPES,
  formatShape,
  refuseShape,
  type Shape,
} from '@visionops/core/operator';
import {
  axesIn,
  broadcastTo,
  domainOf,
  type Formula,
  indices,
  map,
  reduce,
  reshape,
  type View,
} from '@visionops/core/primitives';
import { alongAxes, channelAxisOf } from './shape.js';

type Affine = { weight?: View | undefined; bias?: View | undefined };
export type Inputs = { x: View; weight?: View; bias?: View };
export type BatchNormInputs = Inputs & { mean: View; variance: View };
export type Result = { y: View };

export interface ChannelSettings {
  readonly eps: number;
  readonly layout: Layout;
}

export const squared = (x: Formula): Formula => ['mul', x, x];
export const meanOf = (x: Formula, count: number): Formula => ['div', ['sum', x], count];

/** What the centred values are multiplied by. */
export function scaleOf(variance: Formula, eps: number, weight?: View): Formula {
  const inverseDeviation: Formula = ['div', 1, ['sqrt', ['add', variance, eps]]];
  return weight ? ['mul', inverseDeviation, weight] : inverseDeviation;
}

export function affine(centred: Formula, scale: Formula, bias?: View): Formula {
  const scaled: Formula = ['mul', centred, scale];
  return bias ? ['add', scaled, bias] : scaled;
}

function normalize(x: View, axes: readonly number[], eps: number, { weight, bias }: Affine): View {
  const count = elementCount(axes.map((axis) => x.shape[axis]));
  const centred: Formula = ['sub', x, meanOf(x, count)];
  const scale = scaleOf(meanOf(squared(centred), count), eps, weight);
  return reduce(affine(centred, scale, bias), axes, { dtype: x.dtype });
}

function reshaped({ weight, bias }: Affine, shape: Shape): Affine {
  return { weight: weight && reshape(weight, shape), bias: bias && reshape(bias, shape) };
}

export function lowerBatchNorm({ x, ...given }: BatchNormInputs, { eps, layout }: ChannelSettings): Result {
  const { mean, variance, weight, bias } = alongAxes(x, [channelAxisOf(x, layout)], given);
  const scale = map(scaleOf(variance, eps, weight), { dtype: domainOf(x.dtype) });
  return { y: map(affine(['sub', x, mean], scale, bias), { dtype: x.dtype }) };
}

export function lowerInstanceNorm({ x, ...given }: Inputs, { eps, layout }: ChannelSettings): Result {
  const channelAxis = channelAxisOf(x, layout);
  const pixelAxes = indices(x.shape.length).filter((axis) => axis !== 0 && axis !== channelAxis);
  if (pixelAxes.length === 0)
    refuseShape(`x must have pixels as well as N and C, got ${formatShape(x.shape)}`);
  return { y: normalize(x, pixelAxes, eps, alongAxes(x, [channelAxis], given)) };
}

/**
 * For x as `[N, pixels, C]`. A group's few channels would make short vectors, so each channel's moments are taken
 * first. A group's variance is then the mean of its channels' variances plus the variance of their means.
 */
function normalizeGroupsLast(x: View, groups: number, eps: number, parameters: Affine): View {
  const [batch, pixels, channels] = x.shape;
  const size = channels / groups;
  const wide = { dtype: domainOf(x.dtype) };
  const byGroup = (values: View): View => reshape(values, [batch, groups, size]);
  const byChannel = (values: View): View =>
    reshape(broadcastTo(values, [batch, groups, size]), [batch, 1, channels]);

  const means = reduce(meanOf(x, pixels), [1], wide);
  // A variance is flat in the centre that it is taken about.
  const variances = byGroup(
    reduce(meanOf(squared(['sub', x, ['differentiateAs', means, 0]]), pixels), [1], wide),
  );
  const channelMeans = byGroup(means);
  const mean = meanOf(channelMeans, size);
  const variance = meanOf(['add', variances, squared(['sub', channelMeans, mean])], size);
  const scale = reduce(scaleOf(variance, eps, reshaped(parameters, [groups, size]).weight), [2]);
  const centred: Formula = ['sub', x, byChannel(reduce(mean, [2]))];
  return map(affine(centred, byChannel(scale), reshaped(parameters, [channels]).bias), { dtype: x.dtype });
}

export function lowerGroupNorm(
  { x, ...given }: Inputs,
  { groups, eps, layout }: ChannelSettings & { readonly groups: number },
): Result {
  const channelAxis = channelAxisOf(x, layout);
  const parameters = alongAxes(x, [channelAxis], given);
  const [batch, channels] = [x.shape[0], x.shape[channelAxis]];
  if (channels % groups > 0) refuseShape(`groups must divide x's ${channels} channels, got ${groups}`);
  const size = channels / groups;
  const pixels = elementCount(x.shape.toSpliced(channelAxis, 1).slice(1));
  const y =
    layout === 'NHWC'
      ? normalizeGroupsLast(reshape(x, [batch, pixels, channels]), groups, eps, parameters)
      : normalize(
          reshape(x, [batch, groups, size, pixels]),
          [2, 3],
          eps,
          reshaped(parameters, [groups, size, 1]),
        );
  return { y: reshape(y, x.shape) };
}

export function lowerLayerNorm(
  { x, ...given }: Inputs,
  { axis, eps }: { readonly axis: readonly number[] | undefined; readonly eps: number },
): Result {
  const rank = x.shape.length;
  const trailing = Math.min((given.weight ?? given.bias)?.shape.length ?? 1, rank) || 1;
  const axes = axesIn(rank, axis ?? indices(trailing).map((i) => i - trailing), 'axis');
  return { y: normalize(x, axes, eps, alongAxes(x, axes, given)) };
}

/** `formula` gets x less its row's maximum, which changes no result and so needs no gradient. */
function overRows(x: View, axis: readonly number[], formula: (shifted: Formula) => Formula): Result {
  expectDType('x', x, FLOAT_DTYPES);
  // As in PyTorch, a scalar has an axis 0.
  const rows = x.shape.length > 0 ? x : reshape(x, [1]);
  const shifted: Formula = ['sub', rows, ['differentiateAs', ['amax', rows], 0]];
  return { y: reshape(reduce(formula(shifted), axesIn(rows.shape.length, axis, 'axis')), x.shape) };
}

export function lowerSoftmax({ x }: { x: View }, { axis }: { readonly axis: readonly number[] }): Result {
  return overRows(x, axis, (shifted) => {
    const powers: Formula = ['exp', shifted];
    return ['mul', powers, ['div', 1, ['sum', powers]]];
  });
}

export function lowerLogSoftmax({ x }: { x: View }, { axis }: { readonly axis: readonly number[] }): Result {
  return overRows(x, axis, (shifted) => ['sub', shifted, ['log', ['sum', ['exp', shifted]]]]);
}
