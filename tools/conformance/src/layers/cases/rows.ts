/** The functions that work along axes: reductions, normalizations and matrix products. */
import type { DType } from '@visionops/core';
import { countOf, type HostTensor } from '../../host.js';
import { type Draw, range } from '../draw.js';
import { EVERY, type Family, FLOATS, families, NUMBERS, positive } from '../family.js';

/** Few enough that no product overflows. */
const FACTORS_PER_TENSOR = 12;

function reduction(valuesOf = (d: Draw, shape: number[]): HostTensor => d.tensor(shape)): Family['draw'] {
  return (d) => {
    const shape = d.shape();
    const axis =
      shape.length > 0 ? d.pick([d.axis(shape.length), d.axes(shape.length), d.axes(shape.length)]) : 0;
    const options = { axis: d.pick([axis, axis, axis, axis, axis, undefined, []]), keepDims: d.maybe(true) };
    return { inputs: { x: valuesOf(d, shape) }, options };
  };
}

/** `usual` but for a few, so that long rows give more than one answer. */
function mostly(usual: number): Family['draw'] {
  return reduction((d, shape) =>
    d.tensor(shape, (value, random) => (random.below(countOf(shape)) < FACTORS_PER_TENSOR ? value : usual)),
  );
}

/** A weight or a statistic, which may be float32 beside float16. */
function parameter(d: Draw, shape: readonly number[], change?: (value: number) => number): HostTensor {
  return d.tensor(shape, change, d.flag() && d.dtype === 'float16' ? 'float32' : d.dtype);
}

function affine(d: Draw, shape: readonly number[]): Record<string, HostTensor | undefined> {
  return { weight: d.maybe(parameter(d, shape)), bias: d.maybe(parameter(d, shape)) };
}

/** A row of one or two has a gradient that is all cancellation, which a small eps would magnify 300 times. */
function epsFor(d: Draw, rowLength: number): number | undefined {
  return d.flag() && rowLength > 4 ? undefined : 0.25;
}

function channelsOf(d: Draw, shape: readonly number[]): number {
  return d.layout === 'NCHW' ? 1 : shape.length - 1;
}

/** Bytes of either sign go together. */
function factor(d: Draw, shape: readonly number[]): HostTensor {
  const isByte = d.dtype.endsWith('int8');
  return d.tensor(shape, undefined, d.flag() && isByte ? d.pick(['int8', 'uint8'] as const) : d.dtype);
}

function productDType({ dtype }: Draw): DType {
  return dtype.endsWith('int8') ? 'int32' : dtype;
}

/** The reference takes a GEMM's multiplications several times faster than another primitive's elements. */
function gemmSizes(d: Draw, batchRank: number): number[] {
  const sizes = d.filled(3, d.purpose.budget * (batchRank ? 2 : 8));
  const isEmpty = !d.purpose.forPyTorch && d.below(12) === 0;
  const isOneLongRow = !d.purpose.forPyTorch && d.purpose.budget > 1000 && d.turn % 3 === 2;
  if (isOneLongRow) return [1, d.from(256, 300), d.from(1, 150)];
  return [...(isEmpty ? sizes.with(d.below(3), 0) : sizes), ...d.filled(batchRank, 6)];
}

export const ROWS: readonly Family[] = [
  families('sum mean', NUMBERS, 'largest', 4, reduction()),
  families('norm', FLOATS, 'largest', 2, reduction()),
  families('prod', NUMBERS, 'largest', 3, mostly(1)),
  families('amax amin', EVERY, 'exact', 3, reduction()),
  families('any', ['bool'], 'exact', 2, mostly(0)),
  families('all', ['bool'], 'exact', 2, mostly(1)),
  families('argmax argmin', NUMBERS, 'exact', 4, (d) => {
    const x = d.tensor(d.filled(d.rank()));
    const axis = d.below(5) > 0 ? d.axis(x.shape.length || 1) : undefined;
    return { inputs: { x }, options: { axis, keepDims: d.maybe(true), ties: d.cycle([undefined, 'last']) } };
  }),
  families('cumsum', NUMBERS, 'largest', 4, (d) => {
    const x = d.tensor(d.shape());
    const [exclusive, reverse] = [d.cycle([false, true]), d.cycle([false, false, true, true])];
    return { inputs: { x }, options: { axis: d.axis(x.shape.length || 1), exclusive, reverse } };
  }),
  families('topk', NUMBERS, 'exact', 4, (d) => {
    const x = d.tensor(d.shape(d.rank(1)));
    const axis = d.axis(x.shape.length);
    const size = x.shape.at(axis) ?? 0;
    const k = Math.min(size, d.pick([1, 5, size, d.from(0, size)]));
    return { inputs: { x }, options: { k, axis, largest: d.cycle([undefined, false]) } };
  }),

  ...(['softmax', 'logSoftmax'] as const).map((name) =>
    families(name, FLOATS, name === 'softmax' ? 'own' : 'unit', 4, (d) => {
      const spread = d.pick([1, 1, 8]);
      const x = d.tensor(d.shape(), (value) => value * spread);
      const rank = x.shape.length || 1;
      return {
        inputs: { x },
        options: { axis: d.pick([undefined, d.axis(rank), d.axis(rank), d.axes(rank)]) },
      };
    }),
  ),
  families('batchNorm', FLOATS, 'largest', 3, (d) => {
    const x = d.tensor(d.shape(d.rank(2)));
    const shape = [x.shape[channelsOf(d, x.shape)]];
    const statistics = { mean: parameter(d, shape), variance: parameter(d, shape, positive) };
    return {
      inputs: { x, ...statistics, ...affine(d, shape) },
      options: { layout: d.layout, eps: d.maybe(0.25) },
    };
  }),
  families('instanceNorm', FLOATS, 'largest', 4, (d) => {
    const x = d.tensor(d.shape(d.rank(3)));
    const channels = x.shape[channelsOf(d, x.shape)];
    const eps = epsFor(d, countOf(x.shape.slice(1)) / channels);
    return { inputs: { x, ...affine(d, [channels]) }, options: { layout: d.layout, eps } };
  }),
  families('groupNorm', FLOATS, 'largest', 4, (d) => {
    const x = d.tensor(d.shape(d.rank(2)));
    const channels = x.shape[channelsOf(d, x.shape)];
    const groups = d.pick([1, ...range(channels + 1).filter((count) => channels % count === 0)]);
    const eps = epsFor(d, countOf(x.shape.slice(1)) / groups);
    return { inputs: { x, ...affine(d, [channels]) }, options: { groups, layout: d.layout, eps } };
  }),
  families('layerNorm', FLOATS, 'largest', 4, (d) => {
    const x = d.tensor(d.shape(d.rank(1)));
    const rank = x.shape.length;
    const axis = d.maybe(d.axes(rank));
    const shape = x.shape.filter((_, i) => (axis ?? [-1]).some((other) => other === i || other === i - rank));
    return { inputs: { x, ...affine(d, shape) }, options: { axis, eps: epsFor(d, countOf(shape)) } };
  }),

  families('matmul', NUMBERS, 'largest', 8, (d) => {
    const [m, k, n, ...batch] = gemmSizes(d, d.pick([0, 0, 1, 2, 6]));
    const [transposeA, transposeB] = [d.flag(), d.flag()];
    const vector = d.pick(['a', 'b', 'ab', '', '', '', '', '', '']);
    const a = vector.includes('a') ? [k] : [...d.within(batch), ...(transposeA ? [k, m] : [m, k])];
    const b = vector.includes('b') ? [k] : [...d.within(batch), ...(transposeB ? [n, k] : [k, n])];
    const result = [...(a.length > 1 ? [m] : []), ...(b.length > 1 ? [n] : [])];
    const bias = d.maybe(d.tensor(d.within(result), undefined, productDType(d)));
    return { inputs: { a: factor(d, a), b: factor(d, b), bias }, options: { transposeA, transposeB } };
  }),
  families('linear', NUMBERS, 'largest', 3, (d) => {
    const [m, k, n, ...batch] = gemmSizes(d, d.below(3));
    const bias = d.maybe(d.tensor([n], undefined, productDType(d)));
    return { inputs: { x: factor(d, d.below(6) ? [...batch, m, k] : [k]), weight: factor(d, [n, k]), bias } };
  }),
].flat();
