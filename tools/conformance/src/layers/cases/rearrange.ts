import { countOf, inLayout } from '../../host.js';
import { type Draw, range } from '../draw.js';
import { EVERY, type Family, families, NUMBERS, type Sketch } from '../family.js';

const REDUCTIONS = [undefined, 'sum', 'amax', 'prod', 'amin'];

function listOf(d: Draw, shapes: readonly (readonly number[])[]): Sketch['inputs'] {
  return Object.fromEntries(shapes.map((shape, i) => [`tensors.${i}`, d.tensor(shape)]));
}

/** A shape, an axis of it, and that axis's size cut in up to four. */
function parts(d: Draw): { shape: number[]; axis: number; sizes: number[] } {
  const shape = d.shape(d.rank(1));
  const axis = d.axis(shape.length);
  const length = shape.at(axis) ?? 0;
  const cuts = [0, length, ...range(d.below(4)).map(() => d.from(0, length))].sort((a, b) => a - b);
  return { shape, axis, sizes: cuts.slice(1).map((cut, i) => cut - cuts[i]) };
}

function pad(d: Draw): Sketch {
  const x = d.tensor(d.filled(d.rank(1), d.purpose.budget / 2));
  const axis = d.axes(x.shape.length).slice(0, 3);
  const mode = d.cycle(['constant', 'reflect', 'replicate', 'circular']);
  const padding = axis.map((along) => {
    const length = x.shape.at(along) ?? 0;
    const most = d.purpose.forPyTorch && mode !== 'constant' ? Math.min(3, length - 1) : 3;
    return [d.from(mode === 'constant' ? -1 : 0, most), d.from(0, most)];
  });
  return {
    inputs: { x },
    options: { axis, padding, mode, value: mode === 'constant' ? d.maybe(1) : undefined },
  };
}

function shuffle(d: Draw, option: 'upscaleFactor' | 'downscaleFactor'): Sketch {
  const factor = d.pick([1, 2, 2, 2, 3, 4]);
  const [channels, height, width] = d.filled(3, d.purpose.budget / factor ** 2);
  const sizes =
    option === 'upscaleFactor'
      ? [channels * factor ** 2, height, width]
      : [channels, height * factor, width * factor];
  const x = d.tensor(inLayout([d.from(1, 2), ...sizes], d.layout));
  return { inputs: { x }, options: { [option]: factor, order: d.maybe('DCR'), layout: d.layout } };
}

/** An index for `gather` or `scatter`: of any size along the axis, and at most x's along the others. */
function elementIndex(d: Draw): { x: number[]; axis: number; shape: number[] } {
  const x = d.filled(d.rank(1));
  const axis = d.axis(x.length);
  const shape = x
    .map((size) => (d.below(4) ? size : d.from(1, size)))
    .with(axis, d.from(1, (x.at(axis) ?? 0) + 2));
  return { x, axis, shape };
}

/** Tuples for `gatherNd` or `scatterNd`, and the shape of the slices that they name. */
function tuples(
  d: Draw,
  x: number[],
  batchDims: number,
): { index: Sketch['inputs'][string]; slices: number[] } {
  const depth = d.from(1, x.length - batchDims);
  const lengths = x.slice(batchDims, batchDims + depth);
  const outer = [...x.slice(0, batchDims), ...d.filled(d.below(3), countOf(lengths) / 2)];
  const index = d.indices([...outer, depth], Math.min(...lengths));
  return { index, slices: [...outer, ...x.slice(batchDims + depth)] };
}

/** Updates whose product stays in range, however many land on one element. */
function scattered(d: Draw, x: number[], updates: number[], reduce: string | undefined): Sketch['inputs'] {
  return { x: d.tensor(x), updates: d.tensor(updates, reduce === 'prod' ? Math.sign : undefined) };
}

export const REARRANGE: readonly Family[] = [
  families('transpose', EVERY, 'exact', 4, (d) => {
    const x = d.tensor(d.shape());
    return { inputs: { x }, options: { axes: d.below(5) ? d.shuffled(range(x.shape.length)) : undefined } };
  }),
  families('slice', EVERY, 'exact', 4, (d) => {
    const x = d.tensor(d.shape(d.rank(1)));
    const axis = d.axes(x.shape.length);
    const step = axis.map(() => d.pick([1, 1, 1, 2, 3, -1, -2]));
    const [low, high] = [axis.map(() => d.pick([0, 1, -99_999])), axis.map(() => d.pick([-1, 99_999]))];
    const [start, end] = [
      step.map((by, i) => (by > 0 ? low : high)[i]),
      step.map((by, i) => (by > 0 ? high : low)[i]),
    ];
    return { inputs: { x }, options: { axis, step, start: d.maybe(start), end: d.maybe(end) } };
  }),
  families('flip', EVERY, 'exact', 1, (d) => {
    const x = d.tensor(d.shape(d.rank(1)));
    return { inputs: { x }, options: { axis: d.axes(x.shape.length) } };
  }),
  families('expand', EVERY, 'exact', 2, (d) => {
    const shape = d.shape();
    return { inputs: { x: d.tensor(d.within(shape)) }, options: { shape } };
  }),
  families('tile', EVERY, 'exact', 2, (d) => {
    const x = d.tensor(d.filled(d.rank(), d.purpose.budget / 4));
    return { inputs: { x }, options: { repeats: d.filled(d.from(1, 4), 6) } };
  }),
  families('concat', EVERY, 'exact', 4, (d) => {
    const { shape, axis, sizes } = parts(d);
    return {
      inputs: listOf(
        d,
        sizes.map((size) => shape.with(axis, size)),
      ),
      options: { axis },
    };
  }),
  families('stack', EVERY, 'exact', 2, (d) => {
    const shape = d.filled(Math.min(7, d.rank()), d.purpose.budget / 2);
    return {
      inputs: listOf(
        d,
        range(d.from(1, 4)).map(() => shape),
      ),
      options: { axis: d.axis(shape.length + 1) },
    };
  }),
  families('split', EVERY, 'exact', 2, (d) => {
    const { shape, axis, sizes } = parts(d);
    return {
      inputs: { x: d.tensor(shape) },
      options: { axis, sizes: d.cycle([sizes, Math.max(1, ...sizes)]) },
    };
  }),
  families('pad', EVERY, 'exact', 4, pad),
  families('pixelShuffle', EVERY, 'exact', 4, (d) => shuffle(d, 'upscaleFactor')),
  families('pixelUnshuffle', EVERY, 'exact', 4, (d) => shuffle(d, 'downscaleFactor')),
  families('gather', EVERY, 'exact', 3, (d) => {
    const { x, axis, shape } = elementIndex(d);
    return { inputs: { x: d.tensor(x), index: d.indices(shape, x.at(axis) ?? 0) }, options: { axis } };
  }),
  families('indexSelect', EVERY, 'exact', 3, (d) => {
    const x = d.tensor(d.filled(Math.min(7, d.rank(1))));
    const axis = d.axis(x.shape.length);
    const size = x.shape.at(axis) ?? 0;
    return { inputs: { x, index: d.indices(d.filled(d.below(3), size), size) }, options: { axis } };
  }),
  families('gatherNd', EVERY, 'exact', 3, (d) => {
    const x = d.filled(Math.min(6, d.rank(2)));
    const batchDims = d.below(2);
    return { inputs: { x: d.tensor(x), index: tuples(d, x, batchDims).index }, options: { batchDims } };
  }),
  families('scatter', NUMBERS, 'largest', 5, (d) => {
    const { x, axis, shape } = elementIndex(d);
    const reduce = d.cycle(REDUCTIONS);
    const index = d.indices(shape, x.at(axis) ?? 0);
    return { inputs: { ...scattered(d, x, shape, reduce), index }, options: { axis, reduce } };
  }),
  families('scatterNd', NUMBERS, 'largest', 3, (d) => {
    const x = d.filled(Math.min(6, d.rank(1)));
    const { index, slices } = tuples(d, x, 0);
    const reduce = d.cycle(REDUCTIONS);
    return { inputs: { ...scattered(d, x, slices, reduce), index }, options: { reduce } };
  }),
].flat();
