/** Each operator as we call it, and as PyTorch exports it to ONNX. torch_families.py has PyTorch's own calls. */
import type { Layout, Tensor } from '@visionops/core';
import { add, gelu, hardSwish, mul, relu, silu } from '@visionops/elementwise';
import { linear, matmul } from '@visionops/matmul';
import { batchedNms, type NmsOptions, nms } from '@visionops/nms';
import { batchNorm, groupNorm, instanceNorm, layerNorm, softmax } from '@visionops/normalization';
import { adaptiveAvgPool2d, avgPool2d, maxPool2d } from '@visionops/pooling';
import { concat, pad, pixelShuffle, slice, transpose } from '@visionops/rearrange';
import { amax, argmax, mean, norm, topk } from '@visionops/reduce';
import { gridSample, resize } from '@visionops/resample';
import type { Operands } from '../contenders/calls.js';
import * as onnx from './onnx.js';

export interface Operator<Options> {
  /** What limits it. Those bound by memory are also set beside a plain copy. */
  readonly bound: 'memory' | 'arithmetic';
  /** An `axis` among the options counts in `layout`. */
  ours(tensors: Operands, options: Options, layout: Layout): Tensor;
  readonly onnx: onnx.Export<Options>;
}

function boundBy(bound: Operator<object>['bound']) {
  return <Options = object>(
    ours: Operator<Options>['ours'],
    exported: onnx.Export<NoInfer<Options>>,
  ): Operator<Options> => ({ bound, ours, onnx: exported });
}

const moving = boundBy('memory');
const computing = boundBy('arithmetic');

export const OPERATORS = {
  add: moving(({ x, other }) => add(x, other), onnx.node('Add')),
  mul: moving(({ x, other }) => mul(x, other), onnx.node('Mul')),
  relu: moving(({ x }) => relu(x), onnx.node('Relu')),
  hardSwish: moving(({ x }) => hardSwish(x), onnx.node('HardSwish')),
  silu: computing(({ x }) => silu(x), onnx.silu),
  gelu: computing(({ x }) => gelu(x), onnx.gelu),

  maxPool2d: moving<onnx.Pool>(
    ({ x }, options, layout) => maxPool2d(x, { ...options, layout }),
    onnx.pool('MaxPool'),
  ),
  avgPool2d: moving<onnx.Pool>(
    ({ x }, options, layout) => avgPool2d(x, { ...options, layout }),
    onnx.pool('AveragePool', { count_include_pad: 1 }),
  ),
  globalAvgPool2d: moving(
    ({ x }, _, layout) => adaptiveAvgPool2d(x, { outputSize: 1, layout }),
    onnx.node('GlobalAveragePool'),
  ),

  resize: moving<onnx.Resize>(({ x }, options, layout) => resize(x, { ...options, layout }), onnx.resize),
  gridSample: computing<{ paddingMode: 'zeros' | 'border' }>(
    ({ x, grid }, options, layout) => gridSample(x, grid, { ...options, alignCorners: true, layout }),
    onnx.gridSample,
  ),

  matmul: computing(({ x, other }) => matmul(x, other), onnx.node('MatMul')),
  linear: computing(({ x, weight, bias }) => linear(x, weight, { bias }), onnx.linear),

  batchNorm: moving(
    ({ x, mean, variance, weight, bias }, _, layout) =>
      batchNorm(x, mean, variance, { weight, bias, layout }),
    onnx.batchNorm,
  ),
  groupNorm: moving<{ groups: number }>(
    ({ x, weight, bias }, { groups }, layout) => groupNorm(x, { groups, weight, bias, layout }),
    onnx.groupNorm,
  ),
  instanceNorm: moving(
    ({ x, weight, bias }, _, layout) => instanceNorm(x, { weight, bias, layout }),
    onnx.node('InstanceNormalization'),
  ),
  layerNorm: moving(({ x, weight, bias }) => layerNorm(x, { weight, bias }), onnx.node('LayerNormalization')),
  softmax: computing(({ x }) => softmax(x), onnx.node('Softmax')),

  mean: moving<onnx.Axes>(
    ({ x }, { axis }) => mean(x, { axis, keepDims: true }),
    onnx.reduction('ReduceMean'),
  ),
  amax: moving<onnx.Axes>(
    ({ x }, { axis }) => amax(x, { axis, keepDims: true }),
    onnx.reduction('ReduceMax'),
  ),
  norm: moving<onnx.Axes>(({ x }, { axis }) => norm(x, { axis, keepDims: true }), onnx.reduction('ReduceL2')),
  argmax: moving<{ axis: number }>(
    ({ x }, { axis }) => argmax(x, { axis, keepDims: true }),
    onnx.alongAxis('ArgMax'),
  ),
  topk: computing<{ k: number }>(({ x }, options) => topk(x, options).values, onnx.topk),

  concat: moving<{ axis: number }>(
    ({ x, other }, options) => concat([x, other], options),
    onnx.alongAxis('Concat'),
  ),
  subsample: moving<onnx.Axes & { step: number }>(({ x }, options) => slice(x, options), onnx.subsample),
  reflectionPad: moving<onnx.Axes & { size: number }>(
    ({ x }, { axis, size }) => pad(x, { axis, padding: axis.map(() => [size, size]), mode: 'reflect' }),
    onnx.reflectionPad,
  ),
  pixelShuffle: moving<{ upscaleFactor: number }>(
    ({ x }, options, layout) => pixelShuffle(x, { ...options, layout }),
    onnx.pixelShuffle,
  ),
  transpose: moving<{ axes: number[] }>(({ x }, options) => transpose(x, options), onnx.transpose),

  nms: computing<NmsOptions>(({ x, scores }, options) => nms(x, scores, options).indices, onnx.nms),
  batchedNms: computing<NmsOptions>(
    ({ x, scores, classes }, options) =>
      batchedNms(x, scores, classes as Tensor as Tensor<'int64'>, options).indices,
    onnx.nms,
  ),
};

export type Op = keyof typeof OPERATORS;
export type OptionsOf<O extends Op> =
  (typeof OPERATORS)[O] extends Operator<infer Options> ? Options & object : never;
