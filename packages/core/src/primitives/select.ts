/** `topk@1` and `nms@1`: the indices of the best elements, and of the best boxes that do not overlap. */
import { domainOf } from '../expression/program.js';
import { expectDType, expectShape, FLOAT_DTYPES, refuseShape } from '../operator/specs.js';
import { indices } from './axes.js';
import { emit, type Primitive, type View } from './graph.js';
import { convert } from './map.js';
import { forEachElement, stridedSpecs } from './walk.js';

/** Positions by their values, the largest or the smallest first. NaN is the largest, and equal ones keep their order. */
function ranking(values: readonly (number | bigint)[], largest: boolean): number[] {
  const isAbove = (a: number | bigint, b: number | bigint): boolean => !Number.isNaN(b) && !(a <= b);
  const order = (i: number, j: number): number =>
    Number(isAbove(values[i], values[j])) - Number(isAbove(values[j], values[i]));
  return indices(values.length).sort((i, j) => (largest ? order(j, i) : order(i, j)));
}

/** x has a domain for its dtype. y is int64, and its size along `axis` is k. */
export interface TopkParams {
  readonly axis: number;
  readonly largest: boolean;
}

const TOPK: Primitive<TopkParams, TopkParams> = {
  id: 'topk@1',
  paramsOf: (params) => params,
  reference({ axis, largest }, { x }, { y }, specs) {
    const [from, to] = [stridedSpecs(specs.inputs).x, stridedSpecs(specs.outputs).y];
    forEachElement(to.shape.with(axis, 1), [from, to], ([line, place]) => {
      const values = indices(from.shape[axis]).map((i) => x[line + i * from.strides[axis]]);
      const best = ranking(values, largest).slice(0, to.shape[axis]);
      for (const [i, position] of best.entries()) y[place + i * to.strides[axis]] = BigInt(position);
    });
  },
};

/** The int64 indices of the `k` largest or smallest elements along `axis`, best first. NaN is the largest; of equal ones, the first is best. */
export function selectTop(x: View, axis: number, k: number, largest: boolean): View {
  if (k > x.shape[axis]) refuseShape(`k must be at most the axis's size of ${x.shape[axis]}, got ${k}`);
  const y = { shape: x.shape.with(axis, k), dtype: 'int64' } as const;
  return emit(TOPK, { axis, largest }, { x: convert(x, domainOf(x.dtype)) }, { y }).y;
}

/**
 * `boxes` is `[..., K, 4]` and `scores` is `[..., K]`, both float32 or both float64, the type that overlaps are
 * computed in. The optional `classes` is int64. `indices` is `[..., maxOutputs]`, and `count` is `[...]`.
 */
export interface NmsParams {
  /** A box is dropped if its intersection over union with a kept one of its class is above this. */
  readonly iouThreshold: number;
  /** Only boxes with a score above this, which NaN never is, take part. NaN here admits every box. */
  readonly scoreThreshold: number;
}

/** Of two boxes `[x1, y1, x2, y2]`, with each operation rounded. */
function overlap(a: readonly number[], b: readonly number[], round: (value: number) => number): number {
  const area = ([x1, y1, x2, y2]: readonly number[]): number => round(round(x2 - x1) * round(y2 - y1));
  const side = (low: number, high: number): number =>
    Math.max(0, round(Math.min(a[high], b[high]) - Math.max(a[low], b[low])));
  const shared = round(side(0, 2) * side(1, 3));
  return round(shared / round(round(area(a) + area(b)) - shared));
}

const NMS: Primitive<NmsParams, NmsParams> = {
  id: 'nms@1',
  paramsOf: (params) => params,
  reference({ iouThreshold, scoreThreshold }, inputs, outputs, specs) {
    const { boxes, scores, classes = scores } = stridedSpecs(specs.inputs);
    const { indices: kept, count } = stridedSpecs(specs.outputs);
    const axis = count.shape.length;
    const round = boxes.dtype === 'float32' ? Math.fround : Number;
    forEachElement(count.shape, [boxes, scores, classes, kept, count], (firsts) => {
      const all = indices(scores.shape[axis]).map((i) => ({
        index: BigInt(i),
        corners: indices(4).map((c) =>
          Number(inputs.boxes[firsts[0] + i * boxes.strides[axis] + c * boxes.strides[axis + 1]]),
        ),
        score: inputs.scores[firsts[1] + i * scores.strides[axis]],
        label: inputs.classes?.[firsts[2] + i * classes.strides[axis]],
      }));
      const admitted = all.filter(
        ({ score }) => Number.isNaN(scoreThreshold) || score > round(scoreThreshold),
      );
      const chosen: typeof all = [];
      for (const i of ranking(
        admitted.map(({ score }) => score),
        true,
      )) {
        if (chosen.length === kept.shape[axis]) break;
        const { label, corners } = admitted[i];
        const hides = (other: (typeof all)[0]): boolean =>
          other.label === label && overlap(other.corners, corners, round) > round(iouThreshold);
        if (!chosen.some(hides)) chosen.push(admitted[i]);
      }
      for (let i = 0; i < kept.shape[axis]; i++)
        outputs.indices[firsts[3] + i * kept.strides[axis]] = chosen[i]?.index ?? -1n;
      outputs.count[firsts[4]] = BigInt(chosen.length);
    });
  },
};

export interface SuppressOptions {
  readonly iouThreshold: number;
  readonly scoreThreshold?: number | undefined;
  readonly maxOutputs: number;
  /** Integers, shaped like the scores. Only boxes of one class suppress each other. */
  readonly classes?: View | undefined;
}

/**
 * Greedy non-maximum suppression of `boxes`, `[..., K, 4]` as x1, y1, x2, y2, by `scores`, `[..., K]`. Gives the
 * int64 indices of the kept ones, best first and then -1 up to `maxOutputs`, and how many they are.
 */
export function suppress(
  boxes: View,
  scores: View,
  options: SuppressOptions,
): Record<'indices' | 'count', View> {
  const { iouThreshold, scoreThreshold = Number.NaN, maxOutputs, classes } = options;
  expectDType('boxes', boxes, FLOAT_DTYPES);
  expectDType('scores', scores, FLOAT_DTYPES);
  expectShape('boxes', boxes, [...scores.shape, 4], 'four numbers for each score');
  expectShape('classes', classes, scores.shape, 'one for each score');
  const domain = boxes.dtype === 'float64' ? boxes.dtype : domainOf(scores.dtype);
  const floats = { boxes: convert(boxes, domain), scores: convert(scores, domain) };
  const inputs = classes ? { ...floats, classes: convert(classes, 'int64') } : floats;
  const batch = scores.shape.slice(0, -1);
  return emit(NMS, { iouThreshold, scoreThreshold }, inputs, {
    indices: { shape: [...batch, maxOutputs], dtype: 'int64' },
    count: { shape: batch, dtype: 'int64' },
  });
}
