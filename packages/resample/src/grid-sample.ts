/**
 * Grid sampling is `sample` over x's flattened pixels. Each axis's taps are worked out alone, so that what is
 * computed for every combination of them is a sum and a product.
 */
import type { DType } from '@visionops/core';
import {
  elementCount,
  expectDType,
  expectRank,
  expectShape,
  FLOAT_DTYPES,
  formatShape,
  knownOr,
  refuseOption,
  refuseShape,
} from '@visionops/core/operator';
import {
  domainOf,
  type Formula,
  gather,
  map,
  narrow,
  reshape,
  sample,
  type View,
} from '@visionops/core/primitives';
import type { GridSampleSettings } from './options.js';

const TAPS = { nearest: 1, bilinear: 2, bicubic: 4 };
/** The `a` of Keys' cubic, as in PyTorch. */
const A = -0.75;
/** Up to this many pixels, the sum of three axes' offsets fits an int32 even when each is outside. */
const MOST_INT32_PIXELS = 2 ** 28;

/** A position, brought inside an axis as `paddingMode` says. */
function padded(
  position: Formula,
  length: number,
  { paddingMode, alignCorners }: GridSampleSettings,
): Formula {
  const clamped = (value: Formula): Formula => ['min', ['max', value, 0], length - 1];
  if (paddingMode === 'zeros') return position;
  if (paddingMode === 'border' || length === 1) return clamped(position);
  const [edge, period] = alignCorners ? [0, 2 * (length - 1)] : [-0.5, 2 * length];
  const phase: Formula = ['rem', ['abs', ['sub', position, edge]], period];
  return clamped(['add', ['min', phase, ['sub', period, phase]], edge]);
}

function cubic(d: Formula): Formula {
  const near: Formula = ['add', ['mul', ['sub', ['mul', d, A + 2], A + 3], ['mul', d, d]], 1];
  const toEnd: Formula = ['sub', d, 2];
  return ['select', ['lt', d, 1], near, ['mul', ['mul', ['sub', d, 1], A], ['mul', toEnd, toEnd]]];
}

/** The pixel and the weight of each tap along one axis, for a grid's coordinates on it. */
function tapsOf(
  coordinates: View,
  length: number,
  tap: Formula,
  dtype: DType,
  settings: GridSampleSettings,
): [pixel: Formula, weight: Formula] {
  const { mode, alignCorners } = settings;
  const scaled: Formula = ['mul', ['add', coordinates, 1], (alignCorners ? length - 1 : length) / 2];
  const unpadded: Formula = alignCorners ? scaled : ['sub', scaled, 0.5];
  if (mode === 'nearest') return [['round', padded(unpadded, length, settings)], 1];
  const position = map(mode === 'bilinear' ? padded(unpadded, length, settings) : unpadded, { dtype });
  const floor: Formula = ['floor', position];
  const fraction: Formula = ['sub', position, floor];
  if (mode === 'bilinear')
    return [
      ['add', floor, tap],
      ['select', tap, fraction, ['sub', 1, fraction]],
    ];
  const fromFloor: Formula = ['sub', tap, 1];
  return [padded(['add', floor, fromFloor], length, settings), cubic(['abs', ['sub', fromFloor, fraction]])];
}

function checkCall(x: View, grid: View, { mode, layout }: GridSampleSettings): number {
  if (x.shape.length !== 5) expectRank('x', x, [...layout]);
  else if (mode === 'bicubic') refuseOption('mode', "'nearest' or 'bilinear' for a volume", mode);
  if (mode !== 'nearest') expectDType('x', x, FLOAT_DTYPES);
  expectDType('grid', grid, FLOAT_DTYPES);
  const points = x.shape.slice(2).map(() => Number.NaN);
  return expectShape(
    'grid',
    grid,
    [x.shape[0], ...points, points.length],
    "x's batch, and a point for each pixel",
  )[0];
}

export function lowerGridSample(
  { x, grid }: { x: View; grid: View },
  settings: GridSampleSettings,
): { y: View } {
  const batch = checkCall(x, grid, settings);
  const rank = x.shape.length - 2;
  const axis = settings.layout === 'NCHW' ? 2 : 1;
  const lengths = x.shape.slice(axis, axis + rank);
  if (lengths.includes(0)) refuseShape(`x must have a pixel to sample, got ${formatShape(x.shape)}`);
  const pixels = elementCount(lengths);
  const sizes = grid.shape.slice(1, -1);
  const points = [batch, 1, 1].with(axis, elementCount(sizes));
  const dtype = x.dtype === 'float64' ? 'float64' : domainOf(grid.dtype);
  const indexType = pixels > MOST_INT32_PIXELS ? 'int64' : 'int32';
  const taps = TAPS[settings.mode];

  // The taps of axis i run along axis i of their views, so that all their combinations come by broadcasting.
  const axes = lengths.map((length, i) => {
    const coordinates = reshape(narrow(grid, rank + 1, rank - 1 - i, 1), points);
    const [pixel, weight] = tapsOf(coordinates, length, ['coordinate', i], dtype, settings);
    const shape = [...lengths.map(() => 1).with(i, taps), ...points];
    const isInside: Formula = ['mul', ['le', 0, pixel], ['lt', pixel, length]];
    // Far enough that the flat index is out of range, whatever the other axes add.
    const outside = 2 * elementCount(lengths.slice(0, i + 1));
    return {
      length: knownOr(length, 1),
      pixels: map(['select', isInside, pixel, outside], { shape, dtype: indexType, domain: dtype }),
      weights: map(weight, { shape, dtype }),
    };
  });
  const [outer, ...inner] = axes;
  const index = map(
    inner.reduce<Formula>((flat, { length, pixels }) => ['add', ['mul', flat, length], pixels], outer.pixels),
  );
  const weights = inner.reduce<Formula>((product, { weights }) => ['mul', product, weights], outer.weights);

  const shape = x.shape.with(0, batch);
  const flat = reshape(x, shape.toSpliced(axis, rank, pixels));
  const byTap = (view: View): View => reshape(view, [taps ** rank, ...points]);
  const y =
    taps === 1
      ? gather(flat, axis, reshape(index, points))
      : sample(flat, axis, byTap(index), byTap(map(weights, { dtype: domainOf(x.dtype) })));
  return { y: reshape(y, shape.toSpliced(axis, rank, ...sizes)) };
}
