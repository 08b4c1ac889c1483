/** Lists of tensors. A list itself is on the host, wherever its tensors are. */
import { axisIn } from '@visionops/core/primitives';
import { stack } from '@visionops/rearrange';
import { refuseModel } from '../errors.js';
import type { Operand, Sequence } from '../values.js';
import type { Node, Translators } from './node.js';
import { joined, partsOf } from './rearrange.js';

/** `position`, if it is `last` or before. A negative one counts from the end. */
function checked(position: number, { length }: Sequence, last: number): number {
  if (Number.isInteger(position) && position >= -length && position <= last) return position;
  return refuseModel(`a sequence of ${length} has no position ${position}`);
}

function inserted(node: Node): Sequence[] {
  const sequence = node.sequence(0);
  const position = checked(node.number(2, sequence.length), sequence, sequence.length);
  return [sequence.toSpliced(position, 0, node.input(1))];
}

function picked(node: Node): Operand {
  const sequence = node.sequence(0);
  return sequence.at(checked(node.number(1), sequence, sequence.length - 1)) as Operand;
}

function toSequence(node: Node): Sequence[] {
  const { shape } = node.input(0);
  const axis = axisIn(shape.length, node.int('axis', 0));
  const listed = node.given(1) && node.input(1).shape.length > 0 ? node.numbers(1) : undefined;
  if (shape[axis] === 0 && !listed?.length) return [[]];
  const parts = partsOf(node, axis, listed ?? node.number(1, 1));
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
