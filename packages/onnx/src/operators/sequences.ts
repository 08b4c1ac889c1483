/** Lists of tensors. A list itself is on the host, wherever its tensors are. */
import { axisIn } from '@visionops/core/primitives';
import { stack } from '@visionops/rearrange';
import { refuseModel } from '../errors.js';
import type { Operand, Sequence } from '../values.js';
import type { Node, Translators } from './node.js';
import { joined, partsOf } from './rearrange.js';

function refusePosition({ length }: Sequence, position: number): never {
  return refuseModel(`a sequence of ${length} has no position ${position}`);
}

function inserted(node: Node): Sequence[] {
  const sequence = node.sequence(0);
  const position = node.number(2, sequence.length);
  if (Math.abs(position) > sequence.length) refusePosition(sequence, position);
  return [sequence.toSpliced(position, 0, node.input(1))];
}

function picked(node: Node): Operand {
  const sequence = node.sequence(0);
  const position = node.number(1);
  return sequence.at(position) ?? refusePosition(sequence, position);
}

function toSequence(node: Node): Sequence[] {
  const { shape } = node.input(0);
  const axis = axisIn(shape.length, node.int('axis', 0));
  const isListed = node.given(1) && node.input(1).shape.length > 0;
  if (shape[axis] === 0 && !isListed) return [[]];
  const parts = partsOf(node, axis, isListed ? (node.numbers(1) as number[]) : node.number(1, 1));
  const keepsAxis = node.given(1) || node.flag('keepdims', true);
  return [keepsAxis ? parts : parts.map((part) => part.reshape(shape.toSpliced(axis, 1)))];
}

function fromSequence(node: Node): Operand {
  const sequence = node.sequence(0);
  if (sequence.length === 0) refuseModel('the sequence is empty');
  if (!node.flag('new_axis')) return joined(node, sequence);
  node.fit([sequence.length, ...sequence[0].shape]);
  return stack(
    sequence.map((operand) => node.place(operand)),
    { axis: node.int('axis') },
  );
}

export const SEQUENCES: Translators = {
  SequenceEmpty: { inputs: 0, run: () => [[]] },
  SequenceInsert: { inputs: 2, settings: [2], run: inserted },
  SequenceAt: { inputs: 2, settings: [1], run: picked },
  SplitToSequence: { onHost: true, settings: [1], run: toSequence },
  ConcatFromSequence: { run: fromSequence },
};
