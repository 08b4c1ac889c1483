/** The shapes and dtypes that a model takes and gives. */
import type { DType, Spec } from '@visionops/core';
import { dtypeOf, type NodeProto, type ValueInfo } from '../file/proto.js';
import type { Graph, Slot } from './link.js';

/** The shape and dtype of a model's input or output, with `null` for a free size. */
export interface ValueSpec extends Spec {
  /** Set if the file does not even give a rank. `shape` is then empty, and says nothing. */
  readonly anyShape?: true;
}

const TO_BOOL = /^(Equal|Greater|Less|IsInf|IsNaN)/;
const TO_INT64 = /^(Shape|Size|NonZero|NonMaxSuppression|ArgM..)$/;
/** The operators whose result has the dtype of another input than the first. */
const LIKE_INPUT: Readonly<Record<string, number | undefined>> = {
  Where: 1,
  CastLike: 1,
  DequantizeLinear: 1,
  SequenceInsert: 1,
  QuantizeLinear: 2,
};

/** The dtype of a node's output, unless it is an input's. */
function ownType({ operator, attributes, inputs }: NodeProto, output: number): DType | undefined {
  if (TO_BOOL.test(operator) || (operator === 'Dropout' && output === 1)) return 'bool';
  if (TO_INT64.test(operator) || (operator === 'TopK' && output === 1)) return 'int64';
  if (operator.endsWith('Integer')) return 'int32';
  if (operator === 'DynamicQuantizeLinear') return output === 1 ? 'float32' : 'uint8';
  if (operator === 'ConstantOfShape') return dtypeOf(attributes.get('value')?.tensor?.dataType ?? 1);
  const named = attributes.get('to') ?? attributes.get('output_dtype');
  if (named?.int) return dtypeOf(Number(named.int));
  return operator === 'QuantizeLinear' && !inputs[2] ? 'uint8' : undefined;
}

export function specsOf(graph: Graph, slots: readonly Slot[]): Record<string, ValueSpec> {
  const { inputs, outputs, valueInfos } = graph.proto;
  const declared = new Map<string, ValueInfo>(
    [...valueInfos, ...outputs, ...inputs].map((info) => [info.name, info]),
  );
  const nodes = new Map(graph.nodes.map((node) => [node.proto, node]));
  const dtypes = new Map<Slot | undefined, DType | undefined>();
  for (const slot of graph.slots)
    dtypes.set(slot, dtypeOf(slot.stored?.dataType ?? declared.get(slot.name)?.dataType ?? 0));
  // Most files leave the values inside the graph untyped, and `outputs` may choose one of those.
  for (const [proto, node] of slots.every((slot) => dtypes.get(slot)) ? [] : nodes) {
    const branch =
      proto.attributes.get('then_branch')?.graph?.outputs ??
      proto.attributes.get('body')?.graph?.outputs.slice(1);
    const inherited = dtypes.get(node.inputs[LIKE_INPUT[proto.operator] ?? 0]);
    for (const [index, slot] of node.outputs.entries()) {
      const derived = branch ? dtypeOf(branch[index]?.dataType) : (ownType(proto, index) ?? inherited);
      dtypes.set(slot, dtypes.get(slot) ?? derived);
    }
  }
  const specOf = (slot: Slot): ValueSpec => {
    const shape = slot.stored?.dims ?? declared.get(slot.name)?.shape;
    const dtype = dtypes.get(slot) ?? 'float32';
    return shape ? { shape: [...shape], dtype } : { shape: [], dtype, anyShape: true };
  };
  // No spec can say string or bfloat16. Such a value is either unused, or listed as unsupported.
  const hasSpec = (slot: Slot): boolean => {
    const dataType = slot.stored?.dataType ?? declared.get(slot.name)?.dataType;
    return !dataType || dtypeOf(dataType) !== undefined;
  };
  return Object.fromEntries(slots.filter(hasSpec).map((slot) => [slot.name, specOf(slot)]));
}
