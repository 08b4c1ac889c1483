import { type Buffer, type Graph, mapValues, type Node, type View } from '../graph.js';
import { copiedBy } from '../nodes.js';
import { type Move, rebase } from '../rebase.js';
import { isWhole } from '../views.js';
import { prune } from './prune.js';

/** Lets each reader of a transpose, a slice or an expansion read the original, if it can take the strides. */
export function elideCopies(graph: Graph): Graph {
  const copies = new Map<Buffer, Move>();
  const original = (view: View, mustBeWhole: boolean): View => {
    const move = copies.get(view.buffer);
    const moved = move && rebase(view, move);
    return moved && (!mustBeWhole || isWhole(moved)) ? original(moved, mustBeWhole) : view;
  };
  const nodes = graph.nodes.map((given): Node => {
    const readsCopy = Object.values(given.inputs).some(({ buffer }) => copies.has(buffer));
    const node = readsCopy
      ? { ...given, inputs: mapValues(given.inputs, (view) => original(view, !!given.dense)) }
      : given;
    const to = copiedBy(node);
    if (to) copies.set(node.outputs.y.buffer, { from: node.outputs.y, to });
    return node;
  });
  return prune({ nodes, outputs: mapValues(graph.outputs, (view) => original(view, true)) });
}
