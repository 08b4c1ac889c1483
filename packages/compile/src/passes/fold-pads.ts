import type { Window } from '@visionops/core/convolution';
import { imageOf } from '@visionops/core/operator';
import { type Convolution, isConvolution } from '../convolutions.js';
import { type Graph, type Node, Uses } from '../graph.js';
import { isCopy, piecesOf } from '../nodes.js';
import { isWhole, sameView } from '../views.js';
import { prune } from './prune.js';

function folded(node: Convolution, pad: Node | undefined): Node {
  if (!isCopy(pad) || pad.params.fill !== 0 || pad.params.pieces.length !== 1) return node;
  const [{ from, start, step }] = piecesOf(pad);
  if (!sameView(node.inputs.x, pad.outputs.y) || !isWhole(from) || step.some((distance) => distance > 1))
    return node;
  const padded = node.params.x;
  const x = imageOf('x', from, padded.layout);
  if (x.batch !== padded.batch || x.channels !== padded.channels) return node;

  const widened = (window: Window, letter: 'H' | 'W', added: number): Window => {
    const before = start[x.layout.indexOf(letter)];
    return { ...window, before: window.before + before, after: window.after + added - before };
  };
  const rows = widened(node.params.rows, 'H', padded.height - x.height);
  const columns = widened(node.params.columns, 'W', padded.width - x.width);
  const params = { ...node.params, x, rows, columns };
  return { ...node, params, inputs: { ...node.inputs, x: from }, origins: [...node.origins, ...pad.origins] };
}

/** Makes a border of zeros part of the padding of each conv2d that reads it. */
export function foldPads(graph: Graph): Graph {
  const uses = new Uses(graph);
  const nodes = graph.nodes.map((node) =>
    isConvolution(node) && node.kernel.id.startsWith('conv2d@')
      ? folded(node, uses.writerOf(node.inputs.x.buffer))
      : node,
  );
  return prune({ ...graph, nodes });
}
