import { domainOf, type MapParams } from '@visionops/core/primitives';
import { leavesOf } from '@visionops/core/recording';
import { type Buffer, type Graph, isConstant, type Node, Uses, type View } from '../graph.js';
import { copyNode, type Formula, formulaOf, isLeaf, isMap, mapNode, rewrite, spaceOf } from '../nodes.js';
import { rebase } from '../rebase.js';
import type { Work } from '../slices.js';
import type { Capabilities } from '../target.js';
import { covers } from '../views.js';
import { classicActivation } from './epilogue/classic.js';
import { type Finish, isPerChannel, productOf } from './epilogue/products.js';
import { type Affine, stagesOf } from './epilogue/stages.js';

interface Fusion {
  /** The producer's new operands, and then the producer. */
  readonly nodes: readonly Node[];
  /** What is left for the map. */
  readonly rest: Formula;
}

/** Moves as much as it can of `formula` into the producer of its operand `read`. */
function fuse(
  producer: Node,
  read: View,
  formula: Formula,
  map: Node<MapParams>,
  target: Capabilities,
): Fusion | undefined {
  const product = productOf(producer);
  const { y } = producer.outputs;
  if (!product || domainOf(y.dtype) !== map.params.program.domain || !covers(read)) return undefined;
  // Each operand as the producer's kernel would see it.
  const aligned = new Map(leavesOf(formula).map((to) => [to, rebase(y, { from: read, to })]));
  const holds = (leaf: View, test: (view: View) => boolean): boolean => {
    const view = aligned.get(leaf);
    return view?.dtype === y.dtype && test(view);
  };
  const { sum, affine, activations } = stagesOf(formula, read, {
    shifts: product.shifts,
    // A scaled float16 weight would be rounded, and might leave the type's range.
    scales: product.scales && y.dtype !== 'float16',
    isConstant,
    isPerChannel: (leaf) => holds(leaf, (view) => isPerChannel(view, product.channelAxis)),
    isResidual: (leaf) => holds(leaf, product.takesResidual),
  });
  const align = (part: Formula): Formula =>
    rewrite(part, (inner) => (inner === sum ? y : isLeaf(inner) ? aligned.get(inner) : undefined));
  const base: Affine = Object.fromEntries(Object.entries(affine).map(([name, part]) => [name, align(part)]));

  // The most first. A backend may lack the kernels with an epilogue.
  const choices: [Formula, Finish][] = [];
  for (const [i, part] of activations.toReversed().entries()) {
    const classic = product.hasClassic ? classicActivation(part, sum) : undefined;
    if (classic) choices.push([part, { ...base, classic }]);
    else if (i === 0) choices.push([part, { ...base, epilogue: align(part) }]);
  }
  if (sum !== read) choices.push([sum, base]);
  for (const [last, finish] of choices) {
    // Storing float16 halfway would round where the function does not.
    if (y.dtype === 'float16' && (last !== formula || map.outputs.y.dtype !== y.dtype)) continue;
    const nodes = product.finished(finish);
    const fused = { ...(nodes.pop() as Node), origins: [...producer.origins, ...map.origins] };
    if (fused.kernel !== producer.kernel && !target.supports(fused)) continue;
    return { nodes: [...nodes, fused], rest: rewrite(formula, (part) => (part === last ? read : undefined)) };
  }
  return undefined;
}

/**
 * Lets convolutions and matrix products finish their own results. A constant scale and shift, such as BatchNorm's, is
 * folded into the weight and the bias; a residual is added; and what then needs only per-channel operands becomes the
 * activation or the epilogue. A fused node takes the place of its map, where all its new operands are ready.
 */
export function* fuseEpilogues(graph: Graph, target: Capabilities): Work<Graph> {
  const uses = new Uses(graph);
  const replaced = new Set<Node>();

  const fuseInto = (map: Node<MapParams>): Node[] => {
    const made: Node[] = [];
    const producers = new Map<Buffer, Node>();
    const operands = Object.values(map.inputs);
    for (const { buffer } of operands) {
      const writer = uses.writerOf(buffer);
      const isReadOnce =
        uses.isPrivate(buffer) && operands.filter((view) => view.buffer === buffer).length === 1;
      if (writer && !isMap(writer) && isReadOnce && buffer.kind === map.outputs.y.buffer.kind)
        producers.set(buffer, writer);
    }
    if (producers.size === 0) return [map];
    let formula = formulaOf(map, operands);
    // In `f(a) + g(b)`, either may become the other's residual once its own part is fused.
    for (const read of producers.size > 1 ? [...operands, ...operands] : operands) {
      const producer = producers.get(read.buffer);
      const fusion = producer && fuse(producer, read, formula, map, target);
      if (!fusion) continue;
      formula = fusion.rest;
      replaced.add(producer);
      made.push(...fusion.nodes);
      producers.set(read.buffer, made.at(-1) as Node);
      for (const node of fusion.nodes)
        for (const { buffer } of Object.values(node.inputs)) producers.delete(buffer);
    }
    if (made.length === 0) return [map];
    const { y } = map.outputs;
    const isDone = isLeaf(formula) && formula.dtype === y.dtype;
    return [...made, isDone ? copyNode(formula as View, y) : mapNode(formula, spaceOf(map), y, map.origins)];
  };

  const nodes: Node[] = [];
  for (const node of graph.nodes) {
    nodes.push(...(isMap(node) ? fuseInto(node) : [node]));
    // Each fusion has its kernel planned, which makes this the one pass that is too long for a slice.
    yield;
  }
  return { ...graph, nodes: nodes.filter((node) => !replaced.has(node)) };
}
