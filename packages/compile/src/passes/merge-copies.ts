import type { CopyParams } from '@visionops/core/primitives';
import { type Buffer, type Graph, type Node, Uses, type View } from '../graph.js';
import { copyOfPieces, fillUp, isCopy, type Piece, piecesOf } from '../nodes.js';
import { boxOf, sameView } from '../views.js';
import { prune } from './prune.js';

/** Keeps a long chain of concatenations from growing one copy without end. */
const MAX_PIECES = 16;

/** The first index of a view that is a box of the dense tensor `whole`. */
function startIn(whole: View, view: View): number[] | undefined {
  if (view.shape.length !== whole.shape.length) return undefined;
  const start = whole.strides.map((stride, axis) => Math.trunc(view.offset / stride) % whole.shape[axis]);
  const fits = start.every((first, axis) => first + view.shape[axis] <= whole.shape[axis]);
  return fits && sameView(view, boxOf(whole, start, view.shape)) ? start : undefined;
}

/** What `outer` takes of each of an earlier copy's pieces, placed where it puts that. */
function piecesBehind(outer: Piece, inner: Node<CopyParams>): Piece[] | undefined {
  const window = startIn(inner.outputs.y, outer.from);
  if (!window || inner.params.pieces.some(({ step }) => step.some((distance) => distance > 1)))
    return undefined;
  return piecesOf(inner).flatMap(({ from, start }) => {
    const first = start.map((index, axis) => Math.max(index, window[axis]));
    const end = start.map((index, axis) =>
      Math.min(index + from.shape[axis], window[axis] + outer.from.shape[axis]),
    );
    const shape = end.map((index, axis) => index - first[axis]);
    if (shape.some((size) => size <= 0)) return [];
    const part = boxOf(
      from,
      first.map((index, axis) => index - start[axis]),
      shape,
    );
    const place = first.map((index, axis) => outer.start[axis] + (index - window[axis]) * outer.step[axis]);
    return [{ from: part, start: place, step: outer.step }];
  });
}

function merged(node: Node<CopyParams>, earlier: ReadonlyMap<Buffer, Node<CopyParams>>): Node {
  const given = piecesOf(node);
  if (!given.some(({ from }) => earlier.has(from.buffer))) return node;
  // A copy has one fill, which is free until some element needs it.
  let fill = fillUp(given, node.outputs.y) ? undefined : node.params.fill;
  let count = given.length;
  const origins = new Set(node.origins);
  const pieces = given.flatMap((piece) => {
    const inner = earlier.get(piece.from.buffer);
    const parts = inner && piecesBehind(piece, inner);
    if (!parts || (parts.length > 1 && count + parts.length - 1 > MAX_PIECES)) return [piece];
    if (!fillUp(parts, piece.from)) {
      fill ??= inner.params.fill;
      if (!Object.is(fill, inner.params.fill)) return [piece];
    }
    count += parts.length - 1;
    for (const origin of inner.origins) origins.add(origin);
    return parts;
  });
  return copyOfPieces(pieces, fill ?? 0, node.outputs.y, [...origins]);
}

/** Makes one copy of a chain of pads, concatenations and their slices, such as a temporal shift is spelt with. */
export function mergeCopies(graph: Graph): Graph {
  const uses = new Uses(graph);
  const earlier = new Map<Buffer, Node<CopyParams>>();
  const nodes = graph.nodes.map((given) => {
    if (!isCopy(given)) return given;
    const node = merged(given, earlier) as Node<CopyParams>;
    const { buffer } = node.outputs.y;
    if (!uses.isReturned(buffer) && uses.readersOf(buffer).every(isCopy)) earlier.set(buffer, node);
    return node;
  });
  return prune({ ...graph, nodes });
}
