import type { MapParams } from '@visionops/core/primitives';
import { isReduction, MAX_INSTRUCTIONS, MAX_OPERANDS, rowScalarsOf } from '@visionops/core/recording';
import { append, type Buffer, type Graph, type Node, Uses, type View } from '../graph.js';
import { copyNode, type Formula, formulaOf, isMap, mapNode, type Space, spaceOf } from '../nodes.js';
import { rebase } from '../rebase.js';
import { broadcast, distinct, fresh, isBroadcast, sameNumbers, sameView } from '../views.js';

type MapNode = Node<MapParams>;

/** Nodes that become one: a root, and those that only the group reads, from the last to the first. */
interface Group {
  space: Space;
  /** Each one's operands are views in the group's space. */
  readonly members: { readonly node: MapNode; readonly operands: readonly View[] }[];
  instructions: number;
  operands: number;
  reductions: number;
}

/** A bool's store is `select(value, 1, 0)`. */
const STORE_INSTRUCTIONS = 3;

/** Each is a pass over the row, which a long row makes by computing its operands again. A softmax has two. */
const MAX_REDUCTIONS = 3;

function reductionsIn({ params }: MapNode): number {
  return params.program.code.filter(({ op }) => isReduction(op)).length;
}

function isPerRow({ params, outputs }: MapNode): boolean {
  return !sameNumbers(params.shape, outputs.y.shape);
}

/** For each buffer that has one value for a row of some reduction, and is made of no other tensor, that reduction. */
function rowValuesOf(nodes: readonly Node[]): Map<Buffer, MapNode> {
  const reductions = new Map<Buffer, MapNode>();
  for (const node of nodes.filter(isMap)) {
    const operands = Object.values(node.inputs).filter(
      ({ buffer }) => buffer.length > 1 || reductions.has(buffer),
    );
    const behind = operands.map(({ buffer }) => reductions.get(buffer));
    const reduction = isPerRow(node) ? node : behind.includes(undefined) ? undefined : behind[0];
    if (reduction) reductions.set(node.outputs.y.buffer, reduction);
  }
  return reductions;
}

/** Whether storing a result keeps it. Between float16 operators the rounding may go, but not that of a cast. */
function storesExactly({ params, inputs, outputs }: MapNode): boolean {
  const { dtype } = outputs.y;
  if (dtype === params.program.domain || dtype === 'bool') return true;
  return dtype === 'float16' && Object.values(inputs).some((operand) => operand.dtype === dtype);
}

/** Whether the group can take a reduction's rows as its own, and sees `view` constant along exactly those. */
function sharesRows({ shape, axes }: Space, reduction: MapNode, view: View): boolean {
  if (!sameNumbers(shape, reduction.params.shape)) return false;
  if (axes.length > 0 && !sameNumbers(axes, reduction.params.axes)) return false;
  return sameNumbers(distinct(view).shape, reduction.outputs.y.shape);
}

/** The node's operands in the space of a group that reads its result as `view`, if it can be computed there. */
function operandsIn(
  space: Space,
  node: MapNode,
  view: View,
  rowsOf: MapNode | undefined,
): View[] | undefined {
  const { program, shape, axes } = node.params;
  const { y } = node.outputs;
  const operands = Object.values(node.inputs);
  if (program.domain !== space.domain || !storesExactly(node) || space.shape.includes(0)) return undefined;
  if (axes.length > 0 || program.code.some(({ op }) => op === 'coordinate')) {
    const isAligned = sameNumbers(shape, space.shape) && sameView(view, broadcast(y, shape));
    return isAligned && (axes.length === 0 || sharesRows(space, node, view)) ? operands : undefined;
  }
  // A repeated value would be computed as often, unless the kernel sees that it is one for the row.
  if (isBroadcast(view) && !(rowsOf && sharesRows(space, rowsOf, view))) return undefined;
  const moved = operands.map((to) => rebase(view, { from: y, to }));
  return moved.every((operand) => operand !== undefined) ? moved : undefined;
}

function nodesOf({ space, members }: Group): Node[] {
  const [{ node: root }] = members;
  if (members.length === 1) return [root];
  const values = new Map<Buffer, Formula>();
  for (const { node, operands } of members.toReversed()) {
    const { buffer, dtype } = node.outputs.y;
    const formula = formulaOf(
      node,
      operands.map((view) => values.get(view.buffer) ?? view),
    );
    const isTruth = ['eq', 'lt', 'le'].includes(node.params.program.code.at(-1)?.op ?? '');
    values.set(buffer, dtype === 'bool' && !isTruth && node !== root ? ['select', formula, 1, 0] : formula);
  }
  const { y } = root.outputs;
  const formula = values.get(y.buffer) as Formula;
  const origins = members.toReversed().flatMap(({ node }) => node.origins);
  if (space.axes.length === 0 || isPerRow(root) || !rowScalarsOf(formula).has(formula))
    return [mapNode(formula, space, y, origins)];
  // A reduce writes such a result once for each row.
  const shape = y.shape.map((size, axis) => (space.axes.includes(axis) ? 1 : size));
  const rows = fresh(y.buffer.kind, { shape, dtype: y.dtype });
  return [mapNode(formula, space, rows, origins), copyNode(broadcast(rows, y.shape), y)];
}

/**
 * Computes each map or reduce inside the one that reads it. A chain of elementwise operators becomes one map, and a
 * normalisation that is spelt as arithmetic one reduce.
 */
export function fuseMaps(graph: Graph): Graph {
  const uses = new Uses(graph);
  const rowValues = rowValuesOf(graph.nodes);
  const reads = new Map<Buffer, { group: Group | undefined; view: View }[]>();

  const joinReader = (node: MapNode): Group | undefined => {
    const { buffer } = node.outputs.y;
    const all = reads.get(buffer) ?? [];
    const [{ group, view } = { group: undefined, view: node.outputs.y }] = all;
    if (!group || uses.isReturned(buffer)) return undefined;
    if (!all.every((read) => read.group === group && sameView(read.view, view))) return undefined;
    if (group.members[0].node.outputs.y.buffer.kind !== buffer.kind) return undefined;
    const operands = operandsIn(group.space, node, view, rowValues.get(buffer));
    const instructions = group.instructions + node.params.program.code.length + STORE_INSTRUCTIONS;
    const count = group.operands - all.length + (operands?.length ?? 0);
    if (!operands || instructions > MAX_INSTRUCTIONS || count > MAX_OPERANDS) return undefined;
    const reductions = reductionsIn(node);
    if (reductions > 0 && group.reductions + reductions > MAX_REDUCTIONS) return undefined;
    group.reductions += reductions;
    group.members.push({ node, operands });
    group.instructions = instructions;
    group.operands = count;
    if (node.params.axes.length > 0) group.space = spaceOf(node);
    return group;
  };

  const roots = new Map<Node, Group>();
  const startGroup = (node: MapNode): Group => {
    const operands = Object.values(node.inputs);
    const instructions = node.params.program.code.length;
    const group = {
      space: spaceOf(node),
      members: [{ node, operands }],
      instructions,
      operands: operands.length,
      reductions: reductionsIn(node),
    };
    roots.set(node, group);
    return group;
  };
  for (const node of graph.nodes.toReversed()) {
    const group = isMap(node) ? (joinReader(node) ?? startGroup(node)) : undefined;
    for (const view of group?.members.at(-1)?.operands ?? Object.values(node.inputs))
      append(reads, view.buffer, { group, view });
  }
  const nodes = graph.nodes.flatMap((node) => {
    const group = roots.get(node);
    if (group) return nodesOf(group);
    return isMap(node) ? [] : [node];
  });
  return { ...graph, nodes };
}
