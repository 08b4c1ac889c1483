/** Seeded networks of every kind of call that a pass looks at. Each step is continuous, so rounding stays small. */
import { conv2d } from '@visionops/conv2d';
import { conv2dTranspose } from '@visionops/conv2d-transpose';
import type { Device, Tensor } from '@visionops/core';
import { hold } from '@visionops/core/recording';
import { deformableConv2d } from '@visionops/deformable-conv';
import * as E from '@visionops/elementwise';
import { linear, matmul } from '@visionops/matmul';
import { batchNorm, groupNorm, layerNorm, softmax } from '@visionops/normalization';
import { avgPool2d, maxPool2d } from '@visionops/pooling';
import * as R from '@visionops/rearrange';
import { amax, cumsum, mean } from '@visionops/reduce';
import { gridSample, resize } from '@visionops/resample';
import { roiAlign } from '@visionops/roi-pooling';
import { temporalShift } from '@visionops/temporal-shift';
import { noise, random, type Tensors } from './support.js';

type T = Tensor;

const MOST_ELEMENTS = 1500;

/** Every step takes an image and gives one. */
function stepsOf(
  next: () => number,
  weight: (shape: number[], low?: number, high?: number) => T,
  earlier: T[],
) {
  const int = (low: number, high: number) => low + Math.floor(next() * (high - low + 1));
  const pick = <Item>(items: readonly Item[]) => items[int(0, items.length - 1)];
  const maybe = <Item>(make: () => Item) => (next() < 0.5 ? make() : undefined);
  const divisor = (size: number) => pick([1, 2, 3, 4, size].filter((factor) => size % factor === 0));
  const like = (x: T, axis = -1) =>
    pick(
      earlier.filter(({ shape }) => shape.every((size, i) => i === axis || size === x.shape[i])).concat(x),
    );
  const perChannel = (x: T, low = -1) => weight(pick([[x.shape[1], 1, 1], [1], [x.shape[3]]]), low, 1.5);
  const toLast = (x: T) => R.transpose(x, { axes: [0, 2, 3, 1] });
  const toFirst = (x: T) => R.transpose(x, { axes: [0, 3, 1, 2] });

  const convolve = (x: T) => {
    const [, channels] = x.shape;
    const groups = divisor(channels);
    const outputs = pick([channels, groups * int(1, 3)]);
    const size = pick([1, 3]);
    const w = weight([outputs, channels / groups, size, size], -0.4, 0.4);
    const options = { groups, padding: 'same', bias: maybe(() => weight([outputs])) } as const;
    const residual = outputs === channels && next() < 0.2 ? like(x) : undefined;
    const activation = pick([undefined, undefined, undefined, undefined, 'relu'] as const);
    if (next() < 0.2) return toFirst(conv2d(toLast(x), w, { ...options, layout: 'NHWC' }));
    return conv2d(x, w, { ...options, residual, activation, stride: residual ? 1 : pick([1, 1, 2]) });
  };
  const products = [
    convolve,
    convolve,
    (x: T) => {
      const padding = [
        [int(1, 2), int(0, 1)],
        [int(0, 2), int(1, 2)],
      ];
      const padded = R.pad(x, { padding, axis: [2, 3], value: pick([0, 0, 0.5]) });
      return conv2d(padded, weight([x.shape[1], x.shape[1], 2, 2], -0.4, 0.4), { padding: int(0, 1) });
    },
    (x: T) => {
      const groups = divisor(x.shape[1]);
      const w = weight([2, 2, x.shape[1], 2], -0.5, 0.5);
      return conv2dTranspose(x, w, { groups, weightLayout: 'HOIW', bias: maybe(() => weight([2 * groups])) });
    },
    (x: T) => {
      const fields = conv2d(x, weight([3, x.shape[1], 1, 1], -0.1, 0.1));
      const [offset, mask] = R.split(fields, { axis: 1, sizes: [2, 1] });
      return deformableConv2d(x, offset, weight([x.shape[1], x.shape[1], 1, 1], -0.5, 0.5), {
        mask: E.sigmoid(mask),
      });
    },
    (x: T) => {
      const [, channels] = x.shape;
      return toFirst(
        linear(toLast(x), weight([channels, channels], -0.5, 0.5), { bias: maybe(() => weight([channels])) }),
      );
    },
    (x: T) =>
      matmul(
        x,
        pick([
          weight([x.shape[3], x.shape[3]], -0.5, 0.5),
          R.transpose(E.tanh(like(x)), { axes: [0, 1, 3, 2] }),
        ]),
      ),
  ];
  const maps = [
    (x: T) => E.add(x, like(x)),
    (x: T) => E.add(like(x), x),
    (x: T) => E.mul(x, E.sigmoid(like(x))),
    (x: T) => pick([E.add, E.sub, E.mul])(x, pick([perChannel(x), 0.75])),
    (x: T) => E.sub(perChannel(x), x),
    (x: T) => E.div(x, perChannel(x, 0.5)),
    (x: T) => E.add(x, weight(x.shape.slice(1))),
    (x: T) => {
      const parameter = (low = -1) => weight([x.shape[1]], low, 1.5);
      return batchNorm(x, parameter(), parameter(0.5), { weight: maybe(parameter), bias: maybe(parameter) });
    },
    (x: T) => pick([E.relu, E.relu6, E.sigmoid, E.silu, E.gelu, E.hardSwish, E.hardSigmoid, E.leakyRelu])(x),
    (x: T) => E.div(E.mul(x, E.clamp(E.add(x, 3), { min: 0, max: 6 })), 6),
    (x: T) => E.where(E.gt(x, 0), x, E.mul(x, perChannel(x))),
  ];
  const others = [
    (x: T) => {
      const options = { axis: pick([[1], [3], [2, 3]]), keepDims: true };
      const centred = E.sub(x, mean(x, options));
      return E.div(centred, E.sqrt(E.add(mean(E.pow(centred, 2), options), 0.1)));
    },
    (x: T) => E.mul(x, E.sigmoid(pick([mean, amax])(like(x), { axis: [2, 3], keepDims: true }))),
    (x: T) => E.add(R.expand(mean(x, { axis: int(0, 3), keepDims: true }), { shape: x.shape }), 1),
    (x: T) => mean(x, { axis: pick([[], [2], [2, 3]]), keepDims: true }),
    (x: T) => softmax(x, { axis: int(1, 3) }),
    (x: T) => toFirst(layerNorm(toLast(x), { weight: weight([x.shape[1]]), eps: 0.1 })),
    (x: T) => groupNorm(x, { groups: divisor(x.shape[1]), eps: 0.1 }),
    (x: T) => softmax(x.reshape([x.shape[0], divisor(x.shape[1]), -1]), { axis: -1 }).reshape(x.shape),
    (x: T) => pick([maxPool2d, avgPool2d])(x, { kernelSize: 3, stride: int(1, 2), padding: 1 }),
    (x: T) => resize(x, { size: [int(2, 6), int(2, 6)], mode: pick(['nearest', 'bilinear'] as const) }),
    (x: T) => gridSample(x, weight([x.shape[0], 3, 4, 2])),
    (x: T) => cumsum(E.mul(x, 0.25), { axis: int(0, 3) }),
    (x: T) => temporalShift(x, { segments: x.shape[0] }),
    (x: T) => roiAlign(x, weight([2, 5], 0, 0.9), { outputSize: 3, spatialScale: 3, samplingRatio: 2 }),
  ];
  const moves = [
    (x: T) =>
      R.transpose(x, {
        axes: [0, 1, 2, 3]
          .map((axis) => [next(), axis])
          .sort()
          .map(([, axis]) => axis),
      }),
    (x: T) => R.flip(x, { axis: int(0, 3) }),
    (x: T) => {
      const axis = int(0, 3);
      return R.slice(x, { axis, start: int(0, x.shape[axis] - 1), step: int(1, 2) });
    },
    (x: T) => {
      const axis = pick([1, 1, 0, 2, 3]);
      return R.concat([like(x, axis), x, like(x, axis)].slice(int(0, 1)), { axis });
    },
    (x: T) => R.concat([x, E.tanh(x), maxPool2d(x, { kernelSize: 1 })].slice(int(0, 1)), { axis: 1 }),
    (x: T) => R.pad(x, { padding: [[int(0, 1), int(0, 2)]], axis: int(0, 3), value: pick([0, 0, 2]) }),
    (x: T) => {
      const [batch, channels, ...size] = x.shape;
      const grouped = x.reshape([batch, divisor(channels), -1, ...size]);
      return R.transpose(grouped, { axes: [0, 2, 1, 3, 4] }).reshape(x.shape);
    },
    (x: T) => x.reshape([x.shape[0], x.shape[3], x.shape[1], x.shape[2]]),
    (x: T) => R.tile(x, { repeats: [1, int(1, 2), 1, int(1, 2)] }),
    (x: T) => (x.shape[1] % 4 === 0 ? R.pixelShuffle(x, { upscaleFactor: 2 }) : x),
  ];
  return { pick, next: () => pick(pick([products, products, maps, maps, maps, others, moves, moves])) };
}

/** A function, its inputs and the weights that it has made, which every call of it shares. */
export function randomGraph(device: Device, seed: number, dtype: string) {
  const shape = [1 + (seed % 2), [3, 4, 8][seed % 3], 4, 4 + (seed % 5 === 0 ? 1 : 0)];
  const inputs = {
    a: noise(device, shape, { seed, dtype }),
    b: noise(device, shape, { seed: -seed, dtype }),
  };
  const weights: T[] = [];

  const fn = ({ a, b }: Tensors) => {
    let used = 0;
    const weight = (sizes: number[], low = -1, high = 1) => {
      weights[used] ??= hold(noise(device, sizes, { seed: seed + used, low, high, dtype }));
      return weights[used++];
    };
    const next = random(seed);
    const values = [b, a];
    const steps = stepsOf(next, weight, values);
    for (let left = 4 + (seed % 11); left > 0; left--) {
      const y = steps.next()(next() < 0.85 ? values[values.length - 1] : steps.pick(values));
      if (y.shape.reduce((count, size) => count * size) <= MOST_ELEMENTS) values.push(y);
    }
    const last = values[values.length - 1];
    return next() < 0.5 ? { last } : { last, other: steps.pick(values) };
  };
  return { fn, inputs, weights };
}
