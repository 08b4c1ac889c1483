/** All that is known of a model without a device. */
import { asCaller, optional, type Parser, parseOptions, refuseOption } from '@visionops/core/operator';
import { decodeModel } from './file/decode.js';
import { locationOf } from './file/external.js';
import { type Bytes, viewOf } from './file/other-files.js';
import type { GraphProto } from './file/proto.js';
import { type Graph, link, storedSlotsIn } from './graph/link.js';
import { specsOf } from './graph/specs.js';
import { unsupportedIn } from './graph/support.js';
import { finishAtOnce, type Work } from './turns.js';
import type { InspectOptions, OnnxInfo, Signature } from './types.js';

export interface Analysis extends Signature {
  readonly graph: Graph;
  readonly opset: number;
  readonly unsupported: readonly string[];
}

const parseNames: Parser<readonly string[]> = (value, name) =>
  Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === 'string')
    ? [...value]
    : refuseOption(name, "an array of one or more names, such as ['scores']", value);

export const outputsOption: Parser<readonly string[] | undefined> = /* @__PURE__ */ optional(parseNames);

export function* analyse(bytes: Bytes, chosen: readonly string[] | undefined): Work<Analysis> {
  const { graph: proto, opset } = yield* decodeModel(viewOf('bytes', bytes));
  const graph = yield* link(proto, chosen);
  const unsupported = yield* unsupportedIn(graph, opset);
  const inputs = specsOf(
    graph,
    graph.inputs.filter(({ isUsed }) => isUsed || !chosen),
  );
  yield;
  return { graph, opset, unsupported, inputs, outputs: specsOf(graph, graph.outputs) };
}

function countOperators({ nodes }: GraphProto, counts: Map<string, number>): Map<string, number> {
  for (const { operator, attributes } of nodes) {
    counts.set(operator, (counts.get(operator) ?? 0) + 1);
    for (const { graph } of attributes.values()) if (graph) countOperators(graph, counts);
  }
  return counts;
}

/** What an ONNX file takes, gives and uses, and all that is unsupported in it. It needs no device, and no weights. */
export function inspectOnnx(bytes: Bytes, options?: InspectOptions): OnnxInfo {
  return asCaller('inspectOnnx', () => {
    const { outputs } = parseOptions({ outputs: outputsOption }, options, []);
    const { graph, ...facts } = finishAtOnce(analyse(bytes, outputs));
    const external = storedSlotsIn(graph).flatMap(({ stored }) =>
      stored?.external ? locationOf(stored) : [],
    );
    const operators = Object.fromEntries(countOperators(graph.proto, new Map()));
    return { ...facts, operators, externalFiles: [...new Set(external)] };
  });
}
