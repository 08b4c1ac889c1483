import { type Layout, OpError } from '@visionops/core';
import { elementCount, layoutOption, type TensorSpec } from '@visionops/core/operator';
import type { ImagePreference } from '@visionops/core/plugin';
import type { MapParams } from '@visionops/core/primitives';
import { flattenLists, groupLists } from '@visionops/core/recording';
import { asLayout, type Convolution, isConvolution, otherThan, withLayouts } from '../convolutions.js';
import { type Graph, isConstant, mapValues, type Named, type Node, type View } from '../graph.js';
import { isCopy, isMap } from '../nodes.js';
import { factorsOf, split } from '../rebase.js';
import type { Capabilities } from '../target.js';
import { broadcast, distinct, innermostOf, orderOf, sameNumbers } from '../views.js';
import { MAX_RANK, Placement } from './placement.js';

/** The primitives whose result has the axes of their input x. */
const FOLLOW_X = ['window@1', 'gather@1', 'scatter@1', 'scan@1'];

/** The preferred layout for everything, except that a backend that mixes layouts reads x as it lies. */
function convolutionIn({ layout, mixed }: ImagePreference, node: Convolution, placement: Placement): Node {
  const liesIn = (candidate: Layout): boolean =>
    placement.findWhole(asLayout(node.inputs.x, node.params.x.layout, candidate)) !== undefined;
  const keepsOther = mixed && !liesIn(layout) && liesIn(otherThan(layout));
  return withLayouts(node, keepsOther ? otherThan(layout) : layout, layout);
}

/**
 * An operator with core's `layout` option, resolved again for the other layout. Its 4-D results are images, and so
 * is a 4-D input that is its only one or that its params describe as an image.
 */
function inOtherLayout(node: Node): Node | undefined {
  const { operator, settings, backward } = node.dense as Required<Node>['dense'];
  if (backward || (operator.options as Named<unknown>).layout !== layoutOption) return undefined;
  const from = (settings as { layout: Layout }).layout;
  const images = Object.keys(node.inputs).filter((name) => node.inputs[name].shape.length === 4);
  if (images.length > 1 && images.some((name) => Object(node.params)[name]?.layout !== from))
    return undefined;

  const turned = (view: View): View =>
    view.shape.length === 4 ? asLayout(view, from, otherThan(from)) : view;
  const inputs = mapValues(node.inputs, turned);
  const outputs = mapValues(node.outputs, turned);
  const specs = mapValues(inputs, ({ shape, dtype }) => ({ shape, dtype }));
  try {
    const resolved = operator.resolve(groupLists(specs), {
      ...(settings as object),
      layout: otherThan(from),
    });
    const results = flattenLists<TensorSpec>(resolved.outputs);
    const agrees = Object.keys(outputs).every((name) =>
      sameNumbers(results[name].shape, outputs[name].shape),
    );
    const isSameKernel = !resolved.lowering && (resolved.kernelId ?? operator.id) === node.kernel.id;
    return agrees && isSameKernel ? { ...node, params: resolved.params, inputs, outputs } : undefined;
  } catch (error) {
    if (error instanceof OpError) return undefined;
    throw error;
  }
}

/** Another operator takes the layout that its largest image lies in. */
function operatorFor(node: Node, placement: Placement, target: Capabilities): Node {
  const name = leaderOf(node.inputs, placement);
  if (name === undefined || placement.findWhole(node.inputs[name])) return node;
  const other = inOtherLayout(node);
  return other && placement.findWhole(other.inputs[name]) && target.supports(other) ? other : node;
}

/** The input whose order a result should have: the one with the most elements, and of those one that has moved. */
function leaderOf(inputs: Named<View>, placement: Placement): string | undefined {
  let leader: string | undefined;
  let most = 0;
  for (const name in inputs) {
    const view = inputs[name];
    const rank = placement.moveOf(view) ? 2 : Number(!isConstant(view));
    const weight = 3 * elementCount(distinct(view).shape) + rank;
    if (weight > most) leader = name;
    most = Math.max(most, weight);
  }
  return leader;
}

/** A map over finer axes, if an operand has joined some that no longer continue one another. */
function refined(node: Node<MapParams>, placement: Placement): Node {
  const lost = Object.values(node.inputs).find((view) => !placement.find(view));
  const move = lost && placement.moveOf(lost);
  if (!move || node.params.program.code.some(({ op }) => op === 'coordinate')) return node;
  const factors = factorsOf(lost, move);
  const shape = factors.flat();
  if (shape.length > MAX_RANK) return node;
  const isReduced = factors.flatMap((sizes, axis) => sizes.map(() => node.params.axes.includes(axis)));
  const params = { ...node.params, shape, axes: [...shape.keys()].filter((axis) => isReduced[axis]) };
  const inputs = mapValues(node.inputs, (view) => split(view, factors));
  return { ...node, params, inputs, outputs: { y: split(node.outputs.y, factors) } };
}

/** A constant that a map would read across its rows is copied, once, into the map's order. */
function alongRows(operand: View, leader: View, placement: Placement): View {
  const stride = operand.strides[innermostOf(leader) ?? -1] ?? 0;
  if (!isConstant(operand) || Math.abs(stride) <= 1) return operand;
  return broadcast(placement.copy(distinct(operand), orderOf(leader)), operand.shape);
}

function placePrimitive(given: Node, layout: Layout, placement: Placement): Node {
  const node = isMap(given) ? refined(given, placement) : given;
  const follows = isMap(node) || isCopy(node) || FOLLOW_X.includes(node.kernel.id);
  // What has moved and has four axes is most likely an NCHW image.
  const imageOrder = [...layout].map((letter) => 'NCHW'.indexOf(letter));
  const inputs = mapValues(node.inputs, (view) =>
    placement.strided(view, follows && view.shape.length === 4 ? imageOrder : undefined),
  );
  const leader = FOLLOW_X.includes(node.kernel.id) ? 'x' : leaderOf(node.inputs, placement);
  if (!follows || leader === undefined) return { ...node, inputs };
  const y = placement.place(node.outputs.y, orderOf(inputs[leader]));
  const operands = isMap(node)
    ? mapValues(inputs, (view) => alongRows(view, inputs[leader], placement))
    : inputs;
  return { ...node, inputs: operands, outputs: { y } };
}

/**
 * Keeps images in the backend's layout from end to end. Convolutions write that layout, every other result takes the
 * order of its largest input, and views are derived anew. A copy is made only for a reader that cannot take them.
 */
export function assignLayouts(graph: Graph, target: Capabilities): Graph {
  const { images } = target;
  if (!images) return graph;
  const placement = new Placement();
  const place = (node: Node): Node => {
    if (Object.values(node.inputs).every(isConstant)) return node;
    if (!node.dense) return placePrimitive(node, images.layout, placement);
    const turned = isConvolution(node)
      ? convolutionIn(images, node, placement)
      : operatorFor(node, placement, target);
    const inputs = mapValues(turned.inputs, (view) => placement.whole(view));
    return { ...turned, inputs, outputs: mapValues(turned.outputs, (view) => placement.place(view)) };
  };
  for (const node of graph.nodes) {
    const placed = place(node);
    placement.nodes.push(placed);
  }
  const outputs = mapValues(graph.outputs, (view) => placement.whole(view));
  return { nodes: placement.nodes, outputs };
}
