/** Gathers, scatters, and the operators whose results are as long as the data says. */
import type { Tensor } from '@visionops/core';
import type { Shape } from '@visionops/core/operator';
import { axisIn } from '@visionops/core/primitives';
import { cast, div, ge, remainder, where } from '@visionops/elementwise';
import { nms } from '@visionops/nms';
import {
  expand,
  gather,
  gatherNd,
  indexSelect,
  scatter,
  scatterNd,
  slice,
  stack,
} from '@visionops/rearrange';
import { cumsum, sum } from '@visionops/reduce';
import { refuseModel } from '../errors.js';
import { elementCount, type HostValue, isOnHost, numbersOf, type Operand } from '../values.js';
import { converted } from './elementwise.js';
import type { Node, Translators } from './node.js';
import { iota } from './shapes.js';

const REDUCTIONS = { none: undefined, add: 'sum', mul: 'prod', min: 'amin', max: 'amax' } as const;

function gathered(node: Node): Tensor {
  const [{ shape }, index] = node.all();
  const axis = axisIn(shape.length, node.int('axis', 0));
  const result = shape.toSpliced(axis, 1, ...index.shape);
  node.fit(result);
  const known = isOnHost(index) ? numbersOf(index) : [];
  const outside = known.find((position) => position < -shape[axis] || position >= shape[axis]);
  if (outside !== undefined) refuseModel(`index ${outside} is outside an axis of size ${shape[axis]}`);
  if (known.length !== 1) return indexSelect(node.tensor(0), node.tensor<'int64'>(1), { axis });
  // A slice is only a view to the compiler.
  const start = known[0] < 0 ? known[0] + shape[axis] : known[0];
  return slice(node.tensor(0), { axis, start, end: start + 1 }).reshape(result);
}

function countOf(mask: Tensor<'bool'>): Tensor {
  return sum(cast(mask, { dtype: 'int32' }));
}

/** The flat positions of a mask's true elements, whose count is known. */
function positionsOf(node: Node, mask: Tensor<'bool'>, count: number): Tensor<'int32'> {
  const flat = mask.reshape([elementCount(mask.shape)]);
  const ranks = cumsum(cast(flat, { dtype: 'int32' }), { axis: 0, exclusive: true });
  const unfilled = expand(node.constant<'int32'>('int32', [], [0]), { shape: [count] });
  // The other elements aim past the end, where a scatter drops them.
  return scatter(unfilled, where(flat, ranks, count), iota(node, flat.shape[0]));
}

function coordinatesOf(positions: Tensor<'int32'>, shape: Shape): Tensor<'int64'>[] {
  return shape.map((size, axis) => {
    const coordinate = remainder(div(positions, elementCount(shape.slice(axis + 1))), size);
    return cast(coordinate, { dtype: 'int64' });
  });
}

function countIn(count: Operand): number {
  return numbersOf(count as HostValue)[0];
}

function measureNonZero(node: Node): [Tensor, Tensor] {
  const mask = converted<'bool'>(node.tensor(0), 'bool');
  return [countOf(mask), mask];
}

function nonZero(node: Node, [count, mask]: readonly Operand[]): Tensor {
  const shape = mask.shape.length > 0 ? mask.shape : [1];
  node.fit([shape.length, countIn(count)]);
  return stack(coordinatesOf(positionsOf(node, node.place(mask), countIn(count)), shape));
}

function measureSuppression(node: Node): [Tensor, Tensor] {
  const boxes = node.tensor(0);
  if (boxes.shape.length !== 3) refuseModel(`boxes must have rank 3, got ${boxes.shape.length}`);
  const { indices, count } = nms(boxes.reshape(boxes.shape.toSpliced(1, 0, 1)), node.tensor(1), {
    maxOutputs: Math.max(0, Math.min(node.numbers(2)?.[0] ?? 0, boxes.shape[1])),
    iouThreshold: node.numbers(3)?.[0] ?? 0,
    scoreThreshold: node.numbers(4)?.[0],
    boxFormat: node.flag('center_point_box') ? 'cxcywh' : 'diagonal',
  });
  return [sum(count), indices];
}

/** A row of image, class and box for each box that was kept. */
function suppression(node: Node, [count, kept]: readonly Operand[]): Tensor {
  const indices = node.place<'int64'>(kept);
  const positions = positionsOf(node, ge(indices, 0), countIn(count));
  const [image, label] = coordinatesOf(positions, indices.shape);
  const box = indexSelect(indices.reshape([elementCount(indices.shape)]), positions);
  return stack([image, label, box], { axis: 1 });
}

export const INDEXING: Translators = {
  Gather: { inputs: 2, onHost: true, run: gathered },
  GatherElements: {
    inputs: 2,
    onHost: true,
    run: (node) => gather(node.tensor(0), node.tensor<'int64'>(1), { axis: node.int('axis', 0) }),
  },
  GatherND: {
    inputs: 2,
    onHost: true,
    run: (node) =>
      gatherNd(node.tensor(0), node.tensor<'int64'>(1), { batchDims: node.int('batch_dims', 0) }),
  },
  ScatterElements: {
    inputs: 3,
    onHost: true,
    run: (node) =>
      scatter(node.tensor(0), node.tensor<'int64'>(1), node.tensor(2), {
        axis: node.int('axis', 0),
        reduce: node.choice('reduction', 'none', REDUCTIONS),
      }),
  },
  ScatterND: {
    inputs: 3,
    onHost: true,
    run: (node) =>
      scatterNd(node.tensor(0), node.tensor<'int64'>(1), node.tensor(2), {
        reduce: node.choice('reduction', 'none', REDUCTIONS),
      }),
  },
  NonZero: { onHost: true, measure: measureNonZero, run: nonZero },
  NonMaxSuppression: { inputs: 2, settings: [2, 3, 4], measure: measureSuppression, run: suppression },
};
