/** Finds all that a model needs and this package lacks. */
import { located, quoted, refuseModel } from '../errors.js';
import { describeType, dtypeOf, type ValueInfo } from '../file/proto.js';
import { Attributes } from '../operators/attributes.js';
import { TRANSLATORS } from '../operators/index.js';
import type { Work } from '../turns.js';
import { type Graph, graphsIn, type LinkedNode } from './link.js';

const OLDEST_OPSET = 6;
/** A file of an older opset still runs, unless it has one of these, which meant something else then. */
const REDEFINED: readonly string[] = ['Cast', 'Concat', 'Pad', 'Reshape', 'Selu', 'Split', 'Tile'];
const CONTROL_FLOW: readonly string[] = ['If', 'Loop'];

/** Every operator that is translated. One outside ONNX's own domain is `domain::name`. */
export function supportedOperators(): string[] {
  return ['Constant', ...CONTROL_FLOW, ...TRANSLATORS.keys()].sort();
}

function lackedBy({ proto, inputs, outputs }: LinkedNode, opset: number): string[] {
  const { operator } = proto;
  if (CONTROL_FLOW.includes(operator)) return [];
  const translator = TRANSLATORS.get(operator);
  if (!translator) return [`the operator ${operator}`];
  if (opset < OLDEST_OPSET && REDEFINED.includes(operator)) return [`${operator} at opset ${opset}`];
  for (let index = 0; index < (translator.inputs ?? 1); index++)
    if (!inputs[index]) refuseModel(`input ${index} is missing`);
  const extra = outputs.findIndex((slot, index) => slot?.isUsed && index >= (translator.outputs ?? 1));
  const ranks = inputs.map((slot) => slot?.stored?.dims.length);
  const lacks = [
    extra >= 0 && `output ${extra}`,
    ...(translator.lacks?.(new Attributes(proto, opset), ranks) ?? []),
  ];
  return lacks.flatMap((lack) => (lack ? `${operator} with ${lack}` : []));
}

/** One line for each missing thing, with where it is first needed. */
export function* unsupportedIn(main: Graph, opset: number): Work<string[]> {
  const places = new Map<string, { first: string; count: number }>();
  const note = (lack: string, place: string): void => {
    const { first = place, count = 0 } = places.get(lack) ?? {};
    places.set(lack, { first, count: count + 1 });
  };
  const noteTypes = (kind: string, slots: Graph['inputs'], declared: readonly ValueInfo[]): void => {
    const names = new Set(slots.map(({ name }) => name));
    for (const { name, dataType } of declared) {
      // An output's type can be worked out.
      const isKnown = dtypeOf(dataType) || (dataType === 0 && kind === 'output');
      if (names.has(name) && !isKnown) note(describeType(dataType), `${kind} ${quoted(name)}`);
    }
  };

  noteTypes(
    'input',
    main.inputs.filter(({ isUsed }) => isUsed),
    main.proto.inputs,
  );
  noteTypes('output', main.outputs, main.proto.outputs);
  for (const { slots, nodes } of graphsIn(main)) {
    for (const { name, stored, isUsed } of slots)
      if (stored && isUsed && !dtypeOf(stored.dataType))
        note(describeType(stored.dataType), `tensor ${quoted(name)}`);
    for (const node of nodes) {
      try {
        for (const lack of lackedBy(node, opset)) note(lack, node.label);
      } catch (error) {
        throw located(node.label, error);
      }
      yield;
    }
  }
  return [...places].map(
    ([lack, { first, count }]) => `${lack}: ${first}${count > 1 ? ` and ${count - 1} more` : ''}`,
  );
}
