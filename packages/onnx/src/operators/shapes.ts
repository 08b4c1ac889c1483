/** Operators that read or change only a shape, or that make a tensor from one. */
import type { DType, Tensor } from '@visionops/core';
import { formatShape, type Shape } from '@visionops/core/operator';
import { axesIn, axisIn, broadcastShapes } from '@visionops/core/primitives';
import { add, mul } from '@visionops/elementwise';
import { expand, tile } from '@visionops/rearrange';
import { cumsum } from '@visionops/reduce';
import { refuseModel } from '../errors.js';
import { arrayOf, checkStored, storedType, unlist } from '../file/tensors.js';
import { MAX_RANK, refuseSize } from '../limits.js';
import { finishAtOnce } from '../turns.js';
import { elementCount, type HostValue, hostValue, type Operand } from '../values.js';
import { missing } from './attributes.js';
import { converted, lackedType } from './elementwise.js';
import type { Node, Translator, Translators } from './node.js';

/** `[0, 1, ..., count - 1]`, made where the node runs. */
export function iota(node: Node, count: number): Tensor<'int32'> {
  const one = node.constant<'int32'>('int32', [], [1]);
  return cumsum(expand(one, { shape: [count] }), { axis: 0, exclusive: true });
}

function sizesIn(node: Node, index: number): Shape {
  const sizes = node.numbers(index) ?? [];
  if (sizes.length > MAX_RANK) refuseSize(`the result has more than ${MAX_RANK} dimensions`);
  if (sizes.every((size) => Number.isInteger(size) && size >= 0)) return sizes;
  return refuseModel(`input ${index} must hold sizes, got ${formatShape(sizes)}`);
}

function reshaping(shapeOf: (node: Node, shape: Shape) => Shape): Translator {
  const run = (node: Node): Tensor => {
    const x = node.tensor(0);
    const y = x.reshape(shapeOf(node, x.shape));
    node.crops.noteReshape(y, x);
    return y;
  };
  return { onHost: true, settings: [1], run };
}

function reshaped(node: Node, shape: Shape): Shape {
  const sizes = node.numbers(1) ?? [];
  if (node.flag('allowzero')) return sizes;
  const kept = (axis: number): number =>
    shape[axis] ?? refuseModel(`${formatShape(shape)} has no size ${axis} for a 0 to copy`);
  return sizes.map((size, axis) => (size === 0 ? kept(axis) : size));
}

function flattened(node: Node, shape: Shape): Shape {
  const given = node.int('axis', 1);
  const axis = given === shape.length ? given : axisIn(shape.length, given);
  return [elementCount(shape.slice(0, axis)), elementCount(shape.slice(axis))];
}

function squeezed(node: Node, shape: Shape): Shape {
  const given = node.moved('axes', 1);
  if (!given?.length) return shape.filter((size) => size !== 1);
  const axes = axesIn(shape.length, given);
  if (axes.some((axis) => shape[axis] !== 1))
    refuseModel(`axes [${given}] of ${formatShape(shape)} must have size 1`);
  return shape.filter((_, axis) => !axes.includes(axis));
}

function unsqueezed(node: Node, shape: Shape): Shape {
  const given = node.moved('axes', 1) ?? missing('axes');
  if (given.length > MAX_RANK) refuseSize(`the result has more than ${MAX_RANK} dimensions`);
  const axes = axesIn(shape.length + given.length, given).sort((a, b) => a - b);
  return axes.reduce((sizes, axis) => sizes.toSpliced(axis, 0, 1), shape);
}

function broadcast(node: Node, x: Operand, sizes: Shape): Tensor {
  const shape = broadcastShapes([x.shape, sizes]);
  node.fit(shape);
  const placed = node.place(x);
  const y = expand(placed, { shape });
  if (node.crops.isZero(placed)) node.crops.noteZeros(y);
  return y;
}

function fillOf(node: Node): HostValue {
  const stored = node.stored('value');
  if (!stored) return hostValue('float32', [], [0]);
  if (elementCount(stored.dims) !== 1 || stored.external)
    refuseModel('attribute value must hold one element');
  checkStored(stored);
  const dtype = storedType(stored);
  return { dtype, shape: [], data: arrayOf(dtype, stored.raw?.slice() ?? finishAtOnce(unlist(stored))) };
}

function tiled(node: Node): Tensor {
  const { shape } = node.input(0);
  const repeats = sizesIn(node, 1);
  if (repeats.length !== shape.length)
    refuseModel(`${formatShape(shape)} needs a repeat for each axis, got [${repeats}]`);
  node.fit(shape.map((size, axis) => size * repeats[axis]));
  return tile(node.tensor(0), { repeats });
}

function range(node: Node): Tensor {
  const [start, limit, delta] = [0, 1, 2].map((index) => node.number(index));
  const count = Math.max(0, Math.ceil((limit - start) / delta));
  if (delta === 0 || Number.isNaN(count))
    refuseModel(`there is no range from ${start} to ${limit} by ${delta}`);
  node.fit([count]);
  const scalar = (index: number): Tensor | number => node.immediate(index) ?? node.tensor(index).reshape([]);
  return add(mul(converted<DType>(iota(node, count), node.input(0).dtype), scalar(2)), scalar(0));
}

function shapeOf(node: Node): HostValue {
  const { shape } = node.input(0);
  const sizes = shape.slice(node.int('start', 0), node.int('end', shape.length));
  return hostValue('int64', [sizes.length], sizes);
}

export const SHAPES: Translators = {
  Shape: { run: shapeOf },
  Size: { run: (node) => hostValue('int64', [], [elementCount(node.input(0).shape)]) },
  Reshape: { ...reshaping(reshaped), inputs: 2 },
  Flatten: reshaping(flattened),
  Squeeze: reshaping(squeezed),
  Unsqueeze: reshaping(unsqueezed),
  ConstantOfShape: {
    onHost: true,
    settings: [0],
    lacks: (node) => [lackedType(node.stored('value')?.dataType ?? 1)],
    run: (node) => broadcast(node, fillOf(node), sizesIn(node, 0)),
  },
  Expand: {
    inputs: 2,
    onHost: true,
    settings: [1],
    run: (node) => broadcast(node, node.input(0), sizesIn(node, 1)),
  },
  Tile: { inputs: 2, onHost: true, settings: [1], run: tiled },
  Range: { inputs: 3, onHost: true, settings: [0, 1, 2], run: range },
};
