import type { DType, Tensor } from '@visionops/core';
import { convolutionOptions, type WeightLayout } from '@visionops/core/convolution';
import {
  type AnyCase,
  elementCount,
  expectDType,
  expectRank,
  expectShape,
  FLOAT_DTYPES,
  finite,
  flag,
  optional,
  parseOptions,
  refuseShape,
} from '@visionops/core/operator';
import { asAsyncCaller, checkTensor, classOf, refuseArgument } from './arguments.js';
import { arrayOf, valuesOf, withMemory } from './elements.js';

/** A BatchNorm at inference: `(y - mean) / sqrt(variance + epsilon) * gamma + beta`. Each is `[outChannels]`. */
export interface BatchNorm {
  /** PyTorch's `running_mean`. */
  readonly mean: Tensor;
  /** PyTorch's `running_var`. */
  readonly variance: Tensor;
  /** PyTorch's `weight`; `null` if the layer has none. */
  readonly gamma: Tensor | null;
  /** PyTorch's `bias`; `null` if the layer has none. */
  readonly beta: Tensor | null;
}

/** The options of `foldBatchNorm`. */
export interface FoldBatchNormOptions {
  /** The BatchNorm's. No checkpoint stores it, and defaults differ: 1e-5 in PyTorch, 1e-3 in Keras. */
  readonly epsilon: number;
  /** The convolution's own bias, if it has one. */
  readonly bias?: Tensor | undefined;
  /** Whether the weight is `conv2dTranspose`'s. Default false. */
  readonly transposed?: boolean | undefined;
  /** The convolution's. Default 1. */
  readonly groups?: number | undefined;
  /** The convolution's. Default `'OIHW'`, and `'IOHW'` if transposed. */
  readonly weightLayout?: AnyCase<WeightLayout> | undefined;
}

interface Settings {
  readonly epsilon: number;
  readonly transposed: boolean;
  readonly groups: number;
  readonly weightLayout: string;
}

function parseSettings(options: FoldBatchNormOptions): Settings {
  const { groups, weightLayout } = convolutionOptions(options?.transposed ? 'IOHW' : 'OIHW');
  const schema = { epsilon: finite(0), transposed: optional(flag, false), groups, weightLayout };
  return parseOptions(schema, options, ['bias']);
}

/** The number of output channels, and the one that each element of the weight feeds. */
function outputChannels(
  weight: Tensor,
  { transposed, groups, weightLayout }: Settings,
): [count: number, channelOf: (index: number) => number] {
  expectRank('weight', weight, [...weightLayout]);
  const [output, input] = Array.from('OI', (letter) => {
    const axis = weightLayout.indexOf(letter);
    const [size, stride] = [weight.shape[axis], elementCount(weight.shape.slice(axis + 1))];
    return { size, at: (index: number): number => Math.floor(index / stride) % size };
  });
  const { size } = transposed ? input : output;
  if (size % groups > 0) {
    refuseShape(`groups must divide the ${size} ${transposed ? 'input' : 'output'} channels, got ${groups}`);
  }
  if (!transposed) return [output.size, output.at];
  // A transposed weight's O axis spans one group, and its I axis says which.
  const groupOf = (index: number): number => Math.floor(input.at(index) / (input.size / groups));
  return [output.size * groups, (index) => groupOf(index) * output.size + output.at(index)];
}

async function readFloats(name: string, tensor: Tensor): Promise<ArrayLike<number>> {
  expectDType(name, tensor, FLOAT_DTYPES);
  return valuesOf(tensor.dtype, await tensor.read());
}

/**
 * The weight and bias of one convolution that equals this one followed by `batchNorm`. They are new tensors of
 * the weight's dtype and device, computed in float64 and rounded once.
 */
export function foldBatchNorm<D extends DType>(
  weight: Tensor<D>,
  batchNorm: BatchNorm,
  options: FoldBatchNormOptions,
): Promise<{ weight: Tensor<D>; bias: Tensor<D> }> {
  return asAsyncCaller('foldBatchNorm', async () => {
    checkTensor('weight', weight);
    if (classOf(batchNorm) !== 'Object')
      refuseArgument('batchNorm', '{ mean, variance, gamma, beta }', batchNorm);
    const settings = parseSettings(options);
    const [count, channelOf] = outputChannels(weight, settings);

    const perChannel = async (name: string, tensor: unknown): Promise<ArrayLike<number>> => {
      checkTensor(name, tensor);
      const why = `one per output channel of a weight in ${settings.weightLayout}, groups ${settings.groups}`;
      expectShape(name, tensor, [count], why);
      return readFloats(name, tensor);
    };
    const [taps, mean, variance, gamma, beta, bias] = await Promise.all([
      readFloats('weight', weight),
      perChannel('mean', batchNorm.mean),
      perChannel('variance', batchNorm.variance),
      // Only null means none: undefined is what a misspelt name in a checkpoint gives.
      batchNorm.gamma === null ? null : perChannel('gamma', batchNorm.gamma),
      batchNorm.beta === null ? null : perChannel('beta', batchNorm.beta),
      options.bias === undefined ? null : perChannel('bias', options.bias),
    ]);

    const factors = Float64Array.from(variance, (value, c) => {
      if (value + settings.epsilon > 0) return (gamma?.[c] ?? 1) / Math.sqrt(value + settings.epsilon);
      return refuseArgument(`variance[${c}] + epsilon`, 'positive', value + settings.epsilon);
    });
    const foldedTaps = withMemory(() => new Float64Array(taps).map((tap, i) => tap * factors[channelOf(i)]));
    const foldedBias = factors.map((factor, c) => ((bias?.[c] ?? 0) - mean[c]) * factor + (beta?.[c] ?? 0));
    const { device, dtype, shape } = weight;
    return device.scope(() => ({
      weight: device.tensor(arrayOf(dtype, foldedTaps), shape, dtype),
      bias: device.tensor(arrayOf(dtype, foldedBias), [count], dtype),
    }));
  });
}
