/** Ties, kinks and empty tensors, and the cases that other runtimes have got wrong. */
import type { DType } from '@visionops/core';
import { type HostTensor, host, inLayout } from '../../host.js';
import { type Draw, range } from '../draw.js';
import { type Accuracy, type Family, FLOATS, families, type Sketch } from '../family.js';

function stated(
  names: string,
  title: string,
  accuracy: Accuracy,
  draw: Family['draw'],
  dtypes = FLOATS,
): Family[] {
  return families(names, dtypes, accuracy, 1, draw).map((family) => ({ ...family, stated: title }));
}

function vector({ dtype }: { dtype: DType }, values: readonly number[], shape = [values.length]): HostTensor {
  return host(shape, dtype, values);
}

function of(values: readonly number[], options: Sketch['options'] = {}): Family['draw'] {
  return (d) => ({ inputs: { x: vector(d, values) }, options });
}

/** One row of pixels, each holding its own index. */
function nearest(width: number, options: object, y: readonly number[]): Family['draw'] {
  return (d) => ({
    inputs: { x: vector(d, range(width), [1, 1, 1, width]) },
    options: { ...options },
    expected: { y },
  });
}

/** Far from 0, so that float16 sums overflow and E[x²] - mean² cancels. */
function brightImage(layout: 'NCHW' | 'NHWC', options: object): Family['draw'] {
  const shape = inLayout([1, 2, 192, 256], layout);
  return (d: Draw) => ({
    inputs: { x: d.tensor(shape, (value) => value + 200) },
    options: { ...options, layout },
  });
}

const KINKS = [-6, -3, -0.5, 0, 0.5, 1.5, 2.5, 3, 6];
const TAILS = [-1000, -80, -30, -9, -(2 ** -12), 2 ** -12, 9, 30, 80, 1000];
const WITH_NAN = [1, Number.NaN, 3, Number.NaN, -Infinity];

const SPECIAL = [Number.NaN, Infinity, -Infinity, 0, -1, 2];
const OF_ONE = [
  'neg abs sign floor ceil round trunc reciprocal sqrt rsqrt exp expm1 log log1p sin cos erf',
  'relu relu6 leakyRelu sigmoid tanh silu gelu hardSwish hardSigmoid elu selu softplus mish',
].join(' ');

export const STATED: readonly Family[] = [
  stated('abs sign round relu relu6 leakyRelu elu selu hardSigmoid hardSwish', 'kinks', 'unit', of(KINKS)),
  stated(OF_ONE, 'NaN and infinities', 'unit', (d) => ({ ...of(SPECIAL)(d), forwardOnly: true })),
  stated('div fmod remainder pow maximum minimum eq ne lt ge', 'NaN and infinities', 'own', (d) => ({
    inputs: { a: vector(d, SPECIAL, [SPECIAL.length, 1]), b: vector(d, SPECIAL) },
    forwardOnly: true,
  })),
  stated('clamp', 'on its bounds', 'exact', of(KINKS, { min: -3, max: 0.5 })),
  stated('clamp', 'crossed bounds', 'exact', of(KINKS, { min: 1, max: -1 })),
  stated('sigmoid tanh silu mish softplus elu selu erf', 'tails, each to its own size', 'own', of(TAILS)),
  stated('gelu', 'tails', 'unit', of(TAILS)),
  stated('exp expm1', 'tails, each to its own size', 'own', of(TAILS.slice(0, -3))),
  stated('softmax', 'small probabilities beside a masked one', 'own', of([-Infinity, 920, 960, 990, 1000])),
  stated('logSoftmax', 'far below the maximum', 'unit', of([-1000, 0, 999, 1000])),
  stated('pow', 'zeros and negative bases', 'own', (d) => ({
    inputs: { a: vector(d, [0, 0, 0, -2, -2, 2]), b: vector(d, [0, 1, 2, 3, 2, 0]) },
  })),
  stated('eq', 'a number is rounded as the tensor was', 'exact', (d) => ({
    inputs: { a: vector(d, [0.1, 0.3]), b: 0.1 },
    expected: { y: [1, 0] },
  })),
  stated('cast', 'floats saturate', 'exact', (d) => ({
    ...of([-1.5, 2.5, 300, -300, Number.NaN, Infinity], { dtype: 'int8' })(d),
    expected: { y: [-1, 2, 127, -128, 0, 127] },
  })),
  stated(
    'div',
    'integers by 0, and the least by -1',
    'exact',
    (d) => ({
      inputs: { a: vector(d, [7, -7, -(2 ** 31)]), b: vector(d, [0, 2, -1]) },
      expected: { y: [0, -3, -(2 ** 31)] },
    }),
    ['int32'],
  ),

  stated('argmax argmin', 'the first NaN wins', 'exact', of(WITH_NAN)),
  stated('argmax', 'the last NaN wins', 'exact', of(WITH_NAN, { ties: 'last' })),
  stated('topk', 'NaN is the largest', 'exact', of(WITH_NAN, { k: 3 })),
  stated('amax amin', 'ties share the gradient', 'exact', of([2, -1, 2, -1, 2])),
  stated('norm', 'of zeros', 'exact', of([0, 0])),
  stated('prod', 'with a zero', 'exact', of([2, 0, 3])),
  stated('sum prod mean norm', 'of nothing', 'exact', of([])),
  stated('any all', 'of nothing', 'exact', of([]), ['bool']),
  stated('amax', 'of no floats', 'exact', (d) => ({ ...of([])(d), expected: { y: [-Infinity] } })),
  stated('amin', 'of no bytes', 'exact', (d) => ({ ...of([])(d), expected: { y: [127] } }), ['int8']),
  stated('sum', 'past where float16 stops counting', 'exact', of(range(5000).map(() => 1))),
  stated('matmul', 'over a depth of 0', 'exact', (d) => ({
    inputs: { a: d.tensor([2, 0]), b: d.tensor([0, 3]), bias: d.tensor([3]) },
  })),
  ...(['NCHW', 'NHWC'] as const).flatMap((layout) => [
    stated('instanceNorm', `a large, bright image, ${layout}`, 'largest', brightImage(layout, {}), [
      'float16',
    ]),
    stated('groupNorm', `a large, bright image, ${layout}`, 'largest', brightImage(layout, { groups: 1 }), [
      'float32',
    ]),
  ]),

  stated(
    'maxPool2d avgPool2d',
    'ceilMode drops a last window that lies wholly in the padding',
    'largest',
    (d) => ({
      inputs: { x: d.tensor([1, 1, 5, 3]) },
      options: { kernelSize: 2, stride: 2, padding: 1, ceilMode: true },
    }),
  ),
  stated(
    'resize',
    'nearest, with ties down',
    'exact',
    nearest(6, { size: [1, 3], coordinateMode: 'half-pixel', nearestMode: 'round-prefer-floor' }, [0, 2, 4]),
  ),
  stated(
    'resize',
    'nearest, with ties up',
    'exact',
    nearest(6, { size: [1, 3], mode: 'nearest-exact' }, [1, 3, 5]),
  ),
  stated(
    'resize',
    'nearest, where 33 / 1.1 falls just under 30',
    'exact',
    nearest(
      40,
      { scaleFactor: [1, 1.1] },
      range(44).map((i) => Math.floor((10 * i) / 11)),
    ),
  ),
  stated(
    'resize',
    'nearest, where 49 * (2 / 98) falls just under 1',
    'exact',
    nearest(
      2,
      { size: [1, 98] },
      range(98).map((i) => Number(i >= 49)),
    ),
  ),
  stated('nms', 'of no boxes', 'exact', (d) => ({
    inputs: { boxes: d.tensor([0, 4]), scores: d.tensor([0]) },
    options: { iouThreshold: 0.5, maxOutputs: 2 },
  })),
  stated('gather indexSelect', 'an index out of range gives 0', 'exact', (d) => ({
    inputs: { x: vector(d, [5, 6, 7]), index: host([5], 'int64', [3, -3, -4, 2 ** 32, -1]) },
    expected: { y: [0, 5, 0, 0, 7] },
  })),
  stated('scatter', 'an index out of range is skipped, and the last of equal ones wins', 'exact', (d) => ({
    inputs: {
      x: vector(d, [5, 6, 7]),
      index: host([4], 'int64', [1, 3, -2, 2 ** 32]),
      updates: vector(d, [1, 2, 3, 4]),
    },
    expected: { y: [5, 3, 7] },
  })),
].flat();
