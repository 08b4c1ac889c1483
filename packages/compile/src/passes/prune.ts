import type { Buffer, Graph, Node } from '../graph.js';

/** Drops the nodes that no result depends on, and the gradients that nothing reads. */
export function prune({ nodes, outputs }: Graph): Graph {
  const needed = new Set<Buffer>(Object.values(outputs).map(({ buffer }) => buffer));
  const kept: Node[] = [];
  for (const node of nodes.toReversed()) {
    const read = Object.entries(node.outputs).filter(([, { buffer }]) => needed.has(buffer));
    if (read.length === 0) continue;
    for (const name in node.inputs) needed.add(node.inputs[name].buffer);
    kept.push(node.dense?.backward ? { ...node, outputs: Object.fromEntries(read) } : node);
  }
  return { nodes: kept.reverse(), outputs };
}
