/** Tells the weights that training should change from the statistics and constants among them. */
import { refuse } from '@visionops/core/recording';
import { type Graph, graphsIn, type LinkedNode, type Slot } from './graph/link.js';
import { TRANSLATORS } from './operators/index.js';
import type { OnnxModel } from './types.js';
import { elementCount } from './values.js';

/** Each loaded model's. It is no member, so that a page which only runs models leaves out the rest of this file. */
export const graphs: WeakMap<object, Graph> = /* @__PURE__ */ new WeakMap();

/** The inputs that are not learnt, beside those that a translator needs as settings. */
const FIXED_INPUTS: Readonly<Record<string, readonly number[] | undefined>> = {
  BatchNormalization: [3, 4],
  Clip: [1, 2],
  DequantizeLinear: [1],
  QuantizeLinear: [1],
};
/** Exporters put these between a weight and the node that reads it. */
const CARRIERS: readonly string[] = ['Identity', 'Cast', 'Reshape', 'Squeeze', 'Unsqueeze'];
/** A single number is learnt only in one of these. Elsewhere it is a constant, such as hard swish's 6. */
const LAYERS: RegExp = /Conv|Einsum|Gemm|MatMul|Normalization|PRelu/;

/** The values that `inputsOf` picks, and what those are carried from. */
function readAs(graph: Graph, inputsOf: (node: LinkedNode) => readonly (Slot | undefined)[]): Set<string> {
  const nodes = graphsIn(graph).flatMap((each) => each.nodes);
  const slots = new Set(nodes.flatMap(inputsOf));
  for (const { proto, inputs, outputs } of nodes.toReversed())
    if (CARRIERS.includes(proto.operator) && slots.has(outputs[0])) slots.add(inputs[0]);
  return new Set([...slots].flatMap((slot) => slot?.name ?? []));
}

/**
 * The members of `model.weights` to fine-tune: not BatchNorm's statistics, a node's settings or bounds, nor a lone
 * number outside a layer. They are the model's own tensors, so `run` sees each step of an optimizer.
 */
export function parametersOf(model: OnnxModel): OnnxModel['weights'] {
  const graph =
    graphs.get(model) ?? refuse('INVALID_ARGUMENT', 'parametersOf: model', 'a model from loadOnnx()', model);
  const fixed = readAs(graph, ({ proto: { operator }, inputs }) => {
    const positions = [...(FIXED_INPUTS[operator] ?? []), ...(TRANSLATORS.get(operator)?.settings ?? [])];
    return positions.map((position) => inputs[position]);
  });
  const inLayers = readAs(graph, ({ proto, inputs }) => (LAYERS.test(proto.operator) ? inputs : []));
  const learnt = Object.entries(model.weights).filter(
    ([name, { shape }]) => !fixed.has(name) && (elementCount(shape) > 1 || inLayers.has(name)),
  );
  return Object.fromEntries(learnt);
}
