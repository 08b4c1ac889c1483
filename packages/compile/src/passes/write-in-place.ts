import type { CopyParams } from '@visionops/core/primitives';
import { isConvolution, LIKE_Y, otherThan, withLayouts } from '../convolutions.js';
import { type Buffer, type Graph, mapValues, type Named, type Node, Uses, type View } from '../graph.js';
import { copyNode, fillUp, isCopy, type Piece, piecesOf, placeOf } from '../nodes.js';
import { type Move, rebase } from '../rebase.js';
import type { Capabilities } from '../target.js';
import { covers, innermostOf, isWhole } from '../views.js';

/** Whether elements that were neighbours along the innermost axis still are, so that vectors stay whole. */
function keepsRows(before: View, after: View): boolean {
  const axis = innermostOf(before);
  return axis === undefined || before.strides[axis] === after.strides[axis];
}

/** The node with one buffer moved, if it can take that as well. */
function moved(node: Node, move: Move, target: Capabilities): Node | undefined {
  const { buffer } = move.from;
  const rebased = (views: Named<View>): Named<View | undefined> =>
    mapValues(views, (view) => {
      if (view.buffer !== buffer) return view;
      const after = rebase(view, move);
      if (!after || isCopy(node)) return after;
      return (node.dense ? isWhole(after) : keepsRows(view, after)) ? after : undefined;
    });
  const inputs = rebased(node.inputs);
  const outputs = rebased(node.outputs);
  if (![...Object.values(inputs), ...Object.values(outputs)].includes(undefined))
    return { ...node, inputs, outputs } as Node;

  // A convolution that can mix layouts may write the other one.
  if (!target.images?.mixed || !isConvolution(node) || LIKE_Y.some((name) => name in node.inputs))
    return undefined;
  if (node.outputs.y.buffer !== buffer) return undefined;
  const turned = withLayouts(node, node.params.x.layout, otherThan(node.params.y.layout));
  const y = rebase(turned.outputs.y, move);
  return y && isWhole(y) ? { ...turned, outputs: { y } } : undefined;
}

/**
 * Has each part of a concatenation, or a result that is copied into another layout, written where the copy would put
 * it. After this pass several nodes may each write a part of one buffer.
 */
export function writeInPlace(graph: Graph, target: Capabilities): Graph {
  const uses = new Uses(graph);
  const current = new Map<Node, Node>();
  const now = (node: Node): Node => current.get(node) ?? node;
  const remainders = new Map<Node, Piece[]>();
  const shared = new Set<Buffer>();

  const place = (copy: Node<CopyParams>, piece: Piece): boolean => {
    const { buffer } = piece.from;
    const { y } = copy.outputs;
    const writer = uses.writerOf(buffer);
    if (!writer || buffer.kind !== 'activation' || shared.has(buffer) || uses.isReturned(buffer))
      return false;
    if (!covers(piece.from) || Object.values(copy.inputs).filter((view) => view.buffer === buffer).length > 1)
      return false;
    const users = [writer, ...uses.readersOf(buffer).filter((reader) => now(reader) !== copy)];
    if (users.some((user) => remainders.has(user))) return false;
    const changed = users.map((user) =>
      moved(now(user), { from: piece.from, to: placeOf(piece, y) }, target),
    );
    const touches = (views: Named<View>): boolean =>
      Object.values(views).some((view) => view.buffer === y.buffer);
    // No kernel may read a buffer that it writes, nor write one as two results.
    if (
      touches(now(writer).outputs) ||
      changed.some((node) => !node || (touches(node.inputs) && touches(node.outputs)))
    )
      return false;
    const writing = { ...(changed[0] as Node), origins: [...writer.origins, ...copy.origins] };
    if (!target.supports(writing)) return false;
    for (const [i, user] of users.entries()) current.set(user, i === 0 ? writing : (changed[i] as Node));
    return true;
  };

  for (const node of graph.nodes) {
    const copy = now(node);
    if (!isCopy(copy)) continue;
    const pieces = piecesOf(copy);
    if (!fillUp(pieces, copy.outputs.y)) continue;
    const rest = pieces.filter((piece) => !place(copy, piece));
    if (rest.length === pieces.length) continue;
    shared.add(copy.outputs.y.buffer);
    remainders.set(node, rest);
  }
  const nodes = graph.nodes.flatMap((node) => {
    const copyOf = (piece: Piece): Node => copyNode(piece.from, placeOf(piece, node.outputs.y), node.origins);
    return remainders.get(node)?.map(copyOf) ?? [now(node)];
  });
  return { ...graph, nodes };
}
