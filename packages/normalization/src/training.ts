/** BatchNorm by a batch's own statistics. Its backward is written out, so that it does not compute them again. */
import { type DType, OpError, type Tensor } from '@visionops/core';
import {
  asCaller,
  call,
  elementCount,
  finite,
  flag,
  formatShape,
  type GradientRule,
  layoutOption,
  oneOf,
  optional,
  type Parser,
  refuseShape,
} from '@visionops/core/operator';
import {
  convert,
  domainOf,
  type Formula,
  indices,
  lowered,
  map,
  reduce,
  reshape,
  type View,
} from '@visionops/core/primitives';
import { identityOf, overwrite } from '@visionops/core/recording';
import { affine, type BatchNormInputs, type ChannelSettings, meanOf, scaleOf, squared } from './lower.js';
import type { BatchNormOptions } from './options.js';
import { BATCH_NORM_INPUTS, eps } from './schema.js';
import { alongAxes, channelAxisOf } from './shape.js';

type Settings = ChannelSettings & { readonly momentum: number; readonly training: boolean };
/** They have x's rank. */
type BatchStatistics = { batchMean: View; batchVariance: View };
type Results = BatchStatistics & { y: View; mean: View; variance: View };
type Saved = BatchStatistics & { dy: View; x: View; weight?: View };

/** The axes that statistics run over, and how many elements each channel has. */
function rowsOf(x: View, channelAxis: number): { axes: number[]; count: number } {
  const axes = indices(x.shape.length).toSpliced(channelAxis, 1);
  return { axes, count: elementCount(x.shape.toSpliced(channelAxis, 1)) };
}

function lowerForward({ x, ...given }: BatchNormInputs, { eps, layout, momentum }: Settings): Results {
  const channelAxis = channelAxisOf(x, layout);
  const { mean, variance, weight, bias } = alongAxes(x, [channelAxis], given);
  const { axes, count } = rowsOf(x, channelAxis);
  if (count === 1)
    refuseShape(`training needs more than one value for each channel, but x is ${formatShape(x.shape)}`);
  const wide = { dtype: domainOf(x.dtype) };
  const batchMean = reduce(meanOf(x, count || 1), axes, wide);
  const centred: Formula = ['sub', x, batchMean];
  const batchVariance = reduce(meanOf(squared(centred), count || 1), axes, wide);
  const scale = map(scaleOf(batchVariance, eps, weight), wide);

  // An empty batch says nothing about either.
  const share = count > 0 ? momentum : 0;
  const moved = (running: View, towards: View, factor: number): View => {
    const mixture: Formula = ['add', ['mul', running, 1 - share], ['mul', towards, share * factor]];
    return reshape(map(mixture, { dtype: running.dtype }), given.mean.shape);
  };
  return {
    y: map(affine(centred, scale, bias), { dtype: x.dtype }),
    batchMean,
    batchVariance,
    mean: moved(mean, batchMean, 1),
    // As in PyTorch, the running variance is the unbiased estimate.
    variance: moved(variance, batchVariance, count / (count - 1)),
  };
}

/** dx is dy less its mean and its projection on the centred x, times the forward's scale. */
function lowerBackward(
  { dy, x, weight, batchMean, batchVariance }: Saved,
  { eps, layout, biasDType }: ChannelSettings & { readonly biasDType: DType },
): Record<'x' | 'weight' | 'bias', View> {
  const channelAxis = channelAxisOf(x, layout);
  const { axes, count } = rowsOf(x, channelAxis);
  const wide = { dtype: batchMean.dtype };
  const centred: Formula = ['sub', x, batchMean];
  const total = reduce(['sum', dy], axes, wide);
  const projection = reduce(['sum', ['mul', dy, centred]], axes, wide);
  const shift = map(['div', total, count || 1]);
  const slope = map(['div', projection, ['mul', ['add', batchVariance, eps], count || 1]]);
  const scale = map(scaleOf(batchVariance, eps, weight && reshape(weight, batchMean.shape)), wide);
  const dweight = map(['mul', projection, scaleOf(batchVariance, eps)], { dtype: (weight ?? x).dtype });
  return {
    x: map(['mul', ['sub', ['sub', dy, shift], ['mul', centred, slope]], scale], { dtype: x.dtype }),
    weight: reshape(dweight, [x.shape[channelAxis]]),
    bias: reshape(convert(total, biasDType), [x.shape[channelAxis]]),
  };
}

const gradient: GradientRule<BatchNormInputs, Settings> = {
  backward: /* @__PURE__ */ lowered({
    name: 'batchNormBackward',
    inputs: {
      dy: 'required',
      x: 'required',
      weight: 'optional',
      batchMean: 'required',
      batchVariance: 'required',
    },
    options: { eps, layout: layoutOption, biasDType: /* @__PURE__ */ oneOf('float16', 'float32', 'float64') },
    lower: lowerBackward,
  }),
  of: ['x', 'weight', 'bias'],
  saves: () => ['x', 'weight', 'batchMean', 'batchVariance'],
  settings: ({ eps, layout }, { x, bias = x }) => ({ eps, layout, biasDType: bias.dtype }),
};

const momentum: Parser<number> = /* @__PURE__ */ optional(/* @__PURE__ */ finite(0, 1), 0.1);

const trainingOp = /* @__PURE__ */ withGradient(
  /* @__PURE__ */ lowered({
    name: 'batchNorm',
    inputs: BATCH_NORM_INPUTS,
    options: { eps, layout: layoutOption, momentum, training: flag },
    lower: lowerForward,
  }),
  gradient,
);

/** A tape derives the gradient of an operator that has `build`, so this one lacks it. */
function withGradient<Definition extends { build: unknown }>(
  { build: _, ...definition }: Definition,
  rule: object,
): Omit<Definition, 'build'> {
  return { ...definition, gradient: rule };
}

/** `batchNorm`'s options without the two that only training reads, once those are checked. */
export function withoutTraining<Options extends BatchNormOptions>(options?: Options): Options | undefined {
  if (options?.training === undefined && options?.momentum === undefined) return options;
  asCaller('batchNorm', () => [
    optional(flag)(options.training, 'training'),
    momentum(options.momentum, 'momentum'),
  ]);
  return { ...options, training: undefined, momentum: undefined };
}

/** One tensor of ones would do for both `weight` and `variance`, were the latter not written to. */
function checkUnshared(written: Record<string, Tensor>, read: Record<string, Tensor | undefined>): void {
  const users = new Map<object, string>();
  for (const [name, tensor] of Object.entries(read)) if (tensor) users.set(identityOf(tensor), name);
  for (const [name, tensor] of Object.entries(written)) {
    const twin = users.get(identityOf(tensor));
    if (twin) throw new OpError('ALIASED', `${name} shares storage with ${twin}`);
    users.set(identityOf(tensor), name);
  }
}

export function trainBatchNorm(x: Tensor, mean: Tensor, variance: Tensor, options: BatchNormOptions): Tensor {
  const { y, ...statistics } = call(trainingOp, { x, mean, variance }, options);
  try {
    asCaller('batchNorm, writing the running statistics', () => {
      checkUnshared({ mean, variance }, { x, weight: options.weight, bias: options.bias });
      overwrite(mean, statistics.mean);
      overwrite(variance, statistics.variance);
    });
    return y;
  } catch (error) {
    y.dispose();
    throw error;
  } finally {
    for (const tensor of Object.values(statistics)) tensor.dispose();
  }
}
