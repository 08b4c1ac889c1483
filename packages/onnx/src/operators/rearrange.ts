/** Operators that move elements about. */
import type { Tensor } from '@visionops/core';
import { formatShape } from '@visionops/core/operator';
import { axesIn, axisIn, indices } from '@visionops/core/primitives';
import { concat, pad, pixelShuffle, pixelUnshuffle, slice, split, transpose } from '@visionops/rearrange';
import { refuseModel } from '../errors.js';
import { elementCount, type Sequence } from '../values.js';
import { missing } from './attributes.js';
import type { Node, Translators } from './node.js';

const PAD_MODES = { constant: 'constant', reflect: 'reflect', edge: 'replicate', wrap: 'circular' } as const;

/** A number for each of `rank` axes, which is 0 but along `axes`. */
function along(rank: number, axes: readonly number[], values: readonly number[]): number[] {
  return indices(rank).map((axis) => values[axes.indexOf(axis)] ?? 0);
}

function sliced(node: Node): Tensor {
  const x = node.tensor(0);
  const start = node.moved('starts', 1) ?? missing('starts');
  const end = node.moved('ends', 2) ?? missing('ends');
  const axis = axesIn(x.shape.length, node.moved('axes', 3) ?? indices(start.length));
  // No axis is longer than this, so a longer step takes the same one element.
  const step = node.numbers(4)?.map((size) => Math.sign(size) * Math.min(Math.abs(size), 2 ** 31 - 1));
  const y = slice(x, { axis, start, end, step });
  const firsts = start.map((first, i) => (first < 0 ? Math.max(0, first + x.shape[axis[i]]) : first));
  if ((step ?? []).every((size) => size === 1))
    node.crops.noteWindow(y, x, along(x.shape.length, axis, firsts));
  return y;
}

/** The first input, cut into parts of one size or of listed ones. */
export function partsOf(node: Node, axis: number, sizes: number | readonly number[]): Tensor[] {
  const x = node.tensor(0);
  const parts = split(x, { axis, sizes });
  let first = 0;
  for (const part of parts) {
    node.crops.noteWindow(part, x, along(x.shape.length, [axis], [first]));
    first += part.shape[axis];
  }
  return parts;
}

function splitUp(node: Node): Tensor[] {
  const { shape } = node.input(0);
  const axis = axisIn(shape.length, node.int('axis', 0));
  const even = Math.ceil(shape[axis] / node.outputCount);
  const evenly = (part: number): number => Math.max(0, Math.min(even, shape[axis] - part * even));
  const given = node.moved('split', 1);
  const sizes = given?.length ? given : indices(node.outputCount).map(evenly);
  if (sizes.length !== node.outputCount)
    refuseModel(`it has ${node.outputCount} outputs for ${sizes.length} sizes`);
  return partsOf(node, axis, sizes);
}

function padded(node: Node): Tensor {
  const { shape } = node.input(0);
  const pads = node.moved('pads', 1) ?? missing('pads');
  const axis = axesIn(shape.length, node.numbers(3) ?? indices(shape.length));
  if (pads.length !== 2 * axis.length)
    refuseModel(`${formatShape(shape)} needs ${2 * axis.length} pads, got ${pads.length}`);
  const [before, after] = [0, axis.length].map((first) => along(shape.length, axis, pads.slice(first)));
  node.fit(shape.map((size, i) => Math.max(0, size + before[i] + after[i])));
  const mode = node.choice('mode', 'constant', PAD_MODES);
  const [value = node.float('value', 0)] = mode === 'constant' ? (node.numbers(2) ?? []) : [0];
  const x = node.tensor(0);
  const y = pad(x, {
    padding: before.map((first, i) => [first, after[i]]),
    mode,
    ...(value !== 0 && { value }),
  });
  if (mode === 'constant' && value === 0)
    node.crops.noteWindow(
      y,
      x,
      before.map((first) => -first),
    );
  return y;
}

export function joined(node: Node, operands: Sequence): Tensor {
  // Exporters write an empty list as [0], whatever the rank of the others.
  const rank = operands.reduce((most, { shape }) => Math.max(most, shape.length), 0);
  const kept = operands.filter(({ shape }) => shape.length === rank || elementCount(shape) > 0);
  const axis = axisIn(rank, node.int('axis'));
  node.fit(
    kept[0].shape.map((size, i) =>
      i === axis ? kept.reduce((sum, { shape }) => sum + (shape[i] ?? 0), 0) : size,
    ),
  );
  const parts = kept.map((operand) => node.place(operand));
  const y = concat(parts, { axis });
  node.crops.noteConcat(y, parts, axis);
  return node.crops.asTemporalShift(y, parts, axis) ?? y;
}

export const REARRANGING: Translators = {
  Concat: { onHost: true, run: (node) => joined(node, node.all()) },
  Pad: { onHost: true, settings: [1, 2, 3], run: padded },
  Slice: { onHost: true, settings: [1, 2, 3, 4], run: sliced },
  Split: { onHost: true, settings: [1], outputs: Number.POSITIVE_INFINITY, run: splitUp },
  Transpose: { onHost: true, run: (node) => transpose(node.tensor(0), { axes: node.ints('perm') }) },
  DepthToSpace: {
    run: (node) =>
      pixelShuffle(node.tensor(0), {
        upscaleFactor: node.int('blocksize'),
        order: node.choice('mode', 'DCR', { DCR: 'DCR', CRD: 'CRD' } as const),
      }),
  },
  SpaceToDepth: {
    run: (node) => pixelUnshuffle(node.tensor(0), { downscaleFactor: node.int('blocksize'), order: 'DCR' }),
  },
};
