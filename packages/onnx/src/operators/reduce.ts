import type { DType, Tensor } from '@visionops/core';
import { abs, square } from '@visionops/elementwise';
import {
  amax,
  amin,
  argmax,
  argmin,
  cumsum,
  mean,
  norm,
  prod,
  type ReduceOptions,
  sum,
  topk,
} from '@visionops/reduce';
import { isFloat } from '../values.js';
import { converted, widened } from './elementwise.js';
import type { Node, Translator, Translators } from './node.js';

function reduction(reduce: (x: Tensor, options: ReduceOptions) => Tensor): Translator {
  const run = (node: Node): Tensor => {
    const axes = node.moved('axes', 1) ?? [];
    const isAll = axes.length === 0 && !node.flag('noop_with_empty_axes');
    return reduce(node.tensor(0), { axis: isAll ? undefined : axes, keepDims: node.flag('keepdims', true) });
  };
  return { onHost: true, settings: [1], run };
}

function euclidean(x: Tensor, options: ReduceOptions): Tensor {
  return converted(norm(isFloat(x.dtype) ? x : converted<DType>(x, 'float32'), options), x.dtype);
}

function search(find: typeof argmax): Translator {
  const run = (node: Node): Tensor =>
    find(node.tensor(0), {
      axis: node.int('axis', 0),
      keepDims: node.flag('keepdims', true),
      ties: node.flag('select_last_index') ? 'last' : 'first',
    });
  return { onHost: true, run };
}

function best(node: Node): Tensor[] {
  const k = node.opset < 10 ? node.int('k') : node.number(1);
  const { values, indices } = topk(node.tensor(0), {
    k,
    axis: node.int('axis', -1),
    largest: node.flag('largest', true),
  });
  return [values, indices];
}

export const REDUCTIONS: Translators = {
  ReduceL1: reduction((x, options) => sum(abs(x), options)),
  ReduceL2: reduction(euclidean),
  ReduceMax: reduction(amax),
  ReduceMean: reduction(mean),
  ReduceMin: reduction(amin),
  ReduceProd: reduction(prod),
  ReduceSum: reduction(sum),
  ReduceSumSquare: reduction((x, options) => converted(sum(square(widened(x)), options), x.dtype)),
  ArgMax: search(argmax),
  ArgMin: search(argmin),
  CumSum: {
    inputs: 2,
    onHost: true,
    settings: [1],
    run: (node) =>
      cumsum(node.tensor(0), {
        axis: node.number(1),
        exclusive: node.flag('exclusive'),
        reverse: node.flag('reverse'),
      }),
  },
  TopK: { outputs: 2, onHost: true, settings: [1], run: best },
};
