/** Matrix products and normalisations. */
import type { Tensor } from '@visionops/core';
import { call, formatShape } from '@visionops/core/operator';
import { axisIn, indices } from '@visionops/core/primitives';
import { add, mul, pow, rsqrt, square, sub } from '@visionops/elementwise';
import { matmul } from '@visionops/matmul';
import {
  batchNormOp,
  groupNorm,
  instanceNorm,
  layerNorm,
  logSoftmax,
  softmax,
} from '@visionops/normalization';
import { avgPool2d } from '@visionops/pooling';
import { expand } from '@visionops/rearrange';
import { mean } from '@visionops/reduce';
import { refuseModel } from '../errors.js';
import { elementCount, wideType } from '../values.js';
import { converted, widened } from './elementwise.js';
import type { Node, Translator, Translators } from './node.js';

type Floats = Tensor<'float32'>;

const EPSILON = 1e-5;

function scaled(x: Floats, factor: number): Floats {
  return factor === 1 ? x : mul(x, factor);
}

function gemm(node: Node): Tensor {
  const [alpha, beta] = [node.float('alpha', 1), node.float('beta', 1)];
  const options = { transposeA: node.flag('transA'), transposeB: node.flag('transB') };
  const bias = node.given(2) && beta !== 0 ? scaled(node.tensor(2), beta) : undefined;
  if (alpha === 1) return matmul(node.tensor(0), node.tensor(1), { ...options, bias });
  const product = mul(matmul(node.tensor(0), node.tensor(1), options), alpha);
  return bias ? add(product, bias) : product;
}

/** A normalisation's weight or statistic, which ONNX lets have a dtype of its own. */
function parameter(node: Node, index: number): Floats {
  return converted(node.tensor(index), wideType(node.input(0).dtype));
}

/** The mean and the biased variance, with `axis` kept. */
function moments(x: Floats, axis: readonly number[]): Floats[] {
  const centre = mean(x, { axis, keepDims: true });
  return [centre, mean(square(sub(x, centre)), { axis, keepDims: true })];
}

/** Networks that standardise their weights, as NFNet does, do so with a BatchNormalization in training mode. */
function channelMoments(x: Tensor): Floats[] {
  const others = indices(x.shape.length).toSpliced(1, 1);
  return moments(widened(x), others).map((moment) => moment.reshape([x.shape[1]]));
}

function batchNormalization(node: Node): Tensor {
  const x = node.tensor(0);
  const [weight, bias, ...running] = [1, 2, 3, 4].map((index) => {
    const values = parameter(node, index);
    return values.shape.length === 1 ? values : values.reshape([-1]);
  });
  const options = { weight, bias, eps: node.float('epsilon', EPSILON) };
  // Without `spatial`, each element of an image has statistics of its own.
  const isSpatial = node.flag('spatial', true) && x.shape.length > 1;
  const rows = isSpatial ? x : x.reshape([x.shape[0], elementCount(x.shape.slice(1))]);
  // Before opset 14, a node is in training mode if it names the statistics as outputs.
  const isTraining = node.flag(
    'training_mode',
    node.opset < 14 && node.namedOutputs > 1 && !node.flag('is_test'),
  );
  const [centre, variance] = isTraining ? channelMoments(rows) : running;
  // By its definition, so that a page which only runs models leaves out the code for training.
  const { y } = call(batchNormOp, { x: rows, mean: centre, variance }, options);
  return isSpatial ? y : y.reshape(x.shape);
}

function groupNormalization(node: Node): Tensor {
  const x = node.tensor(0);
  const groups = node.int('num_groups');
  const [weight, bias] = [1, 2].map((index) => {
    const values = parameter(node, index);
    if (values.shape[0] === x.shape[1]) return values;
    // Before opset 21 there is one for each group.
    return expand(values.reshape([groups, 1]), { shape: [groups, x.shape[1] / groups] }).reshape([-1]);
  });
  return groupNorm(x, { groups, weight, bias, eps: node.float('epsilon', EPSILON) });
}

function axesFrom(node: Node, fallback: number): number[] {
  const rank = node.input(0).shape.length;
  return indices(rank).slice(axisIn(rank, node.int('axis', fallback)));
}

function layerNormalization(node: Node): Tensor[] {
  const x = node.tensor(0);
  const axis = axesFrom(node, -1);
  const eps = node.float('epsilon', EPSILON);
  const normalized = String(x.shape.slice(axis[0]));
  const affine = node.given(2) ? [1, 2] : [1];
  let y: Floats;
  if (affine.every((index) => String(node.input(index).shape) === normalized)) {
    const [weight, bias] = affine.map((index) => parameter(node, index));
    y = layerNorm(x, { axis, eps, weight, bias });
  } else {
    const weighted = mul(layerNorm(x, { axis, eps }), node.tensor(1));
    y = node.given(2) ? add(weighted, node.tensor(2)) : weighted;
  }
  if (node.outputCount === 1) return [y];
  const [centre, variance] = moments(converted(x, 'float32'), axis);
  return [y, centre, rsqrt(add(variance, eps))];
}

/** The mean square over neighbouring channels is a pool, down an image whose rows are the channels. */
function localResponseNormalization(node: Node): Tensor {
  const { dtype, shape } = node.input(0);
  if (shape.length < 2) refuseModel(`the input must have channels, got ${formatShape(shape)}`);
  if (elementCount(shape) === 0) return node.tensor(0);
  const size = node.int('size');
  // Squares overflow float16 from 256 on.
  const x = widened(node.tensor(0)).reshape([shape[0], 1, shape[1], elementCount(shape.slice(2))]);
  const energy = avgPool2d(square(x), {
    kernelSize: [size, 1],
    stride: 1,
    padding: { top: Math.floor((size - 1) / 2), bottom: Math.floor(size / 2) },
    countIncludePad: true,
  });
  const base = add(mul(energy, node.float('alpha', 1e-4)), node.float('bias', 1));
  return converted(mul(x, pow(base, -node.float('beta', 0.75))), dtype).reshape(shape);
}

/** Before opset 13, all the axes from `axis` on are one. */
function probabilities(apply: typeof softmax): Translator {
  return {
    run: (node) =>
      apply(node.tensor(0), { axis: node.opset < 13 ? axesFrom(node, 1) : node.int('axis', -1) }),
  };
}

export const LAYERS: Translators = {
  Gemm: { inputs: 2, run: gemm },
  MatMul: { inputs: 2, run: (node) => matmul(node.tensor(0), node.tensor(1)) },
  BatchNormalization: { inputs: 5, run: batchNormalization },
  GroupNormalization: { inputs: 3, run: groupNormalization },
  InstanceNormalization: {
    inputs: 3,
    run: (node) =>
      instanceNorm(node.tensor(0), {
        weight: parameter(node, 1),
        bias: parameter(node, 2),
        eps: node.float('epsilon', EPSILON),
      }),
  },
  LayerNormalization: { inputs: 2, outputs: 3, run: layerNormalization },
  LRN: { run: localResponseNormalization },
  LogSoftmax: probabilities(logSoftmax),
  Softmax: probabilities(softmax),
};
