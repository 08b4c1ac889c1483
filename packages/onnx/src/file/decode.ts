/** From a file's bytes to `ModelProto`. The field numbers are onnx.proto's. */
import { WireType } from '@bufbuild/protobuf/wire';
import { OpError } from '@visionops/core';
import { MAX_DEPTH, MAX_ENTRIES, MAX_NODES, refuseSize } from '../limits.js';
import type { Work } from '../turns.js';
import { Fields } from './fields.js';
import { refuseFile } from './other-files.js';
import {
  type Attribute,
  type GraphProto,
  type ModelProto,
  NOT_A_TENSOR,
  type NodeProto,
  SPARSE,
  type TensorProto,
  type ValueInfo,
} from './proto.js';

const EXTERNAL = 1;
const DEFAULT_DOMAINS: readonly string[] = ['', 'ai.onnx'];

/** What an attribute holds, by its type, when a proto3 writer has left a zero or an empty list out. */
const EMPTY_ATTRIBUTES: Readonly<Record<number, Attribute | undefined>> = {
  1: { float: 0 },
  2: { int: 0n },
  3: { string: '' },
  6: { floats: [] },
  7: { ints: [] },
};

class Decoder {
  #nodes = 0;
  #entries = 0;

  *model(fields: Fields): Work<Partial<ModelProto>> {
    const model: { opset?: number; graph?: GraphProto } = {};
    while (fields.next()) {
      if (fields.number === 7) model.graph = yield* this.#graph(fields.message(), 0);
      else if (fields.number === 8) Object.assign(model, this.#opset(fields.message()));
      else fields.skip();
    }
    return model;
  }

  #counted<T>(entry: T): T {
    this.#entries++;
    if (this.#entries <= MAX_ENTRIES) return entry;
    return refuseSize(`the model has more than ${MAX_ENTRIES} names, attributes and sizes`);
  }

  #addIntegers(fields: Fields, list: bigint[]): void {
    for (const value of fields.numbers(WireType.Varint, (field) => field.int64()))
      list.push(this.#counted(value));
  }

  #opset(fields: Fields): { opset?: number } {
    let domain = '';
    let opset = 0;
    while (fields.next()) {
      if (fields.number === 1) domain = fields.string();
      else if (fields.number === 2) opset = fields.int32();
      else fields.skip();
    }
    return DEFAULT_DOMAINS.includes(domain) ? { opset } : {};
  }

  *#graph(fields: Fields, depth: number): Work<GraphProto> {
    if (depth > MAX_DEPTH) refuseSize(`subgraphs are nested more than ${MAX_DEPTH} deep`);
    const graph: GraphProto = { nodes: [], initializers: [], inputs: [], outputs: [], valueInfos: [] };
    while (fields.next()) {
      if (fields.number === 1) graph.nodes.push(yield* this.#node(fields.message(), depth));
      else if (fields.number === 5) graph.initializers.push(this.#tensor(fields.message()));
      else if (fields.number === 11) graph.inputs.push(this.#valueInfo(fields.message()));
      else if (fields.number === 12) graph.outputs.push(this.#valueInfo(fields.message()));
      else if (fields.number === 13) graph.valueInfos.push(this.#valueInfo(fields.message()));
      else if (fields.number === 15) graph.initializers.push(this.#sparseTensor(fields.message()));
      else fields.skip();
      yield;
    }
    return graph;
  }

  *#node(fields: Fields, depth: number): Work<NodeProto> {
    this.#nodes++;
    if (this.#nodes > MAX_NODES) refuseSize(`the model has more than ${MAX_NODES} nodes`);
    const inputs: string[] = [];
    const outputs: string[] = [];
    const attributes = new Map<string, Attribute>();
    let [name, type, domain] = ['', '', ''];
    while (fields.next()) {
      if (fields.number === 1) inputs.push(this.#counted(fields.string()));
      else if (fields.number === 2) outputs.push(this.#counted(fields.string()));
      else if (fields.number === 3) name = fields.string();
      else if (fields.number === 4) type = fields.string();
      else if (fields.number === 5) attributes.set(...(yield* this.#attribute(fields.message(), depth)));
      else if (fields.number === 7) domain = fields.string();
      else fields.skip();
    }
    const operator = DEFAULT_DOMAINS.includes(domain) ? type : `${domain}::${type}`;
    return { name, operator, inputs, outputs, attributes };
  }

  *#attribute(fields: Fields, depth: number): Work<[string, Attribute]> {
    const attribute: Attribute = {};
    let name = '';
    let type = 0;
    while (fields.next()) {
      if (fields.number === 1) name = fields.string();
      else if (fields.number === 2) attribute.float = fields.float();
      else if (fields.number === 3) attribute.int = fields.int64();
      else if (fields.number === 4) attribute.string = fields.string();
      else if (fields.number === 5) attribute.tensor = this.#tensor(fields.message());
      else if (fields.number === 6) attribute.graph = yield* this.#graph(fields.message(), depth + 1);
      else if (fields.number === 7) {
        attribute.floats ??= [];
        for (const value of fields.numbers(WireType.Bit32, (field) => field.float()))
          attribute.floats.push(this.#counted(value));
      } else if (fields.number === 8) {
        attribute.ints ??= [];
        this.#addIntegers(fields, attribute.ints);
      } else if (fields.number === 20) type = fields.int32();
      else fields.skip();
    }
    return this.#counted([name, { ...EMPTY_ATTRIBUTES[type], ...attribute }]);
  }

  #tensor(fields: Fields): TensorProto {
    const message = fields.rest();
    const dims: bigint[] = [];
    const external = new Map<string, string>();
    let [name, dataType, location, runs] = ['', 0, 0, 0];
    let raw: Uint8Array | undefined;
    let packed: Uint8Array | undefined;
    while (fields.next()) {
      if (fields.number === 1) this.#addIntegers(fields, dims);
      else if (fields.number === 2) dataType = fields.int32();
      else if (fields.number === 8) name = fields.string();
      else if (fields.number === 9) raw = fields.bytes();
      else if (fields.number === 13) external.set(...this.#entry(fields.message()));
      else if (fields.number === 14) location = fields.int32();
      else if (fields.number === 4 || fields.number === 10) {
        // One packed run of float_data or double_data is laid out as raw_data is.
        runs++;
        if (fields.isPacked) packed = fields.bytes();
        else fields.skip();
      } else fields.skip();
    }
    return this.#counted({
      name,
      dataType,
      dims: dims.map(Number),
      raw: raw ?? (runs === 1 ? packed : undefined),
      external: location === EXTERNAL ? external : undefined,
      message,
    });
  }

  #sparseTensor(fields: Fields): TensorProto {
    let values = this.#tensor(new Fields(new Uint8Array(0)));
    while (fields.next()) {
      if (fields.number === 1) values = this.#tensor(fields.message());
      else fields.skip();
    }
    return { ...values, dataType: SPARSE };
  }

  #entry(fields: Fields): [string, string] {
    const entry: [string, string] = ['', ''];
    while (fields.next()) {
      if (fields.number <= 2) entry[fields.number - 1] = fields.string();
      else fields.skip();
    }
    return this.#counted(entry);
  }

  #valueInfo(fields: Fields): ValueInfo {
    let name = '';
    let type: Omit<ValueInfo, 'name'> = { dataType: 0, shape: undefined };
    while (fields.next()) {
      if (fields.number === 1) name = fields.string();
      else if (fields.number === 2) type = this.#type(fields.message());
      else fields.skip();
    }
    return this.#counted({ name, ...type });
  }

  #type(fields: Fields): Omit<ValueInfo, 'name'> {
    let dataType = 0;
    let shape: (number | null)[] | undefined;
    while (fields.next()) {
      if (fields.number !== 1) {
        // Field 6 is only a denotation.
        if (fields.number !== 6) dataType = NOT_A_TENSOR;
        fields.skip();
        continue;
      }
      const tensor = fields.message();
      while (tensor.next()) {
        if (tensor.number === 1) dataType = tensor.int32();
        else if (tensor.number === 2) shape = this.#shape(tensor.message());
        else tensor.skip();
      }
    }
    return { dataType, shape };
  }

  #shape(fields: Fields): (number | null)[] {
    const shape: (number | null)[] = [];
    while (fields.next()) {
      if (fields.number === 1) shape.push(this.#counted(this.#dimension(fields.message())));
      else fields.skip();
    }
    return shape;
  }

  #dimension(fields: Fields): number | null {
    let size = -1;
    while (fields.next()) {
      if (fields.number === 1) size = Number(fields.int64());
      else fields.skip();
    }
    // A free size has a name or nothing; Paddle2ONNX writes -1.
    return size < 0 ? null : size;
  }
}

export function* decodeModel(bytes: Uint8Array): Work<ModelProto> {
  let model: Partial<ModelProto>;
  try {
    model = yield* new Decoder().model(new Fields(bytes));
  } catch (error) {
    if (error instanceof OpError) throw error;
    return refuseFile(bytes, (error as Error).message);
  }
  const { graph, opset } = model;
  if (!graph) return refuseFile(bytes, 'it has no graph');
  if (opset !== undefined) return { graph, opset };
  // The opset matters only to the default domain's nodes.
  const isCustom = graph.nodes.length > 0 && graph.nodes.every(({ operator }) => operator.includes('::'));
  return isCustom ? { graph, opset: Number.NaN } : refuseFile(bytes, 'it names no opset');
}
