/** Resolves a graph's names, drops what no output needs, and puts the nodes in an order that can run. */
import { OpError } from '@visionops/core';
import { nearestName } from '@visionops/core/recording';
import { quoted, refuseModel } from '../errors.js';
import type { GraphProto, NodeProto, TensorProto, ValueInfo } from '../file/proto.js';
import type { Work } from '../turns.js';
import { constantOf } from './constant.js';

/** A named value. A subgraph's names may repeat another's, so steps refer to these. */
export interface Slot {
  readonly id: number;
  readonly name: string;
  /** An initializer, or a Constant node's value. */
  readonly stored?: TensorProto | undefined;
  readonly producer?: NodeProto | undefined;
  isUsed: boolean;
}

export interface LinkedNode {
  readonly proto: NodeProto;
  /** For messages and profiles. */
  readonly label: string;
  readonly inputs: readonly (Slot | undefined)[];
  readonly outputs: readonly (Slot | undefined)[];
  readonly subgraphs: ReadonlyMap<string, Graph>;
  /** Its inputs, and the outer values that its subgraphs capture. */
  readonly uses: readonly Slot[];
}

export interface Graph {
  readonly proto: GraphProto;
  /** Without those that have an initializer, in the main graph. */
  readonly inputs: readonly Slot[];
  readonly outputs: readonly Slot[];
  readonly nodes: readonly LinkedNode[];
  /** Every value that the graph itself defines. */
  readonly slots: readonly Slot[];
  readonly captures: readonly Slot[];
}

function describeNode({ name, operator, outputs }: NodeProto): string {
  return name
    ? `node ${quoted(name)} (${operator})`
    : `the ${operator} node that makes ${quoted(outputs[0] ?? '')}`;
}

/** `graph` and all its subgraphs. */
export function graphsIn(graph: Graph): Graph[] {
  return [graph, ...graph.nodes.flatMap(({ subgraphs }) => [...subgraphs.values()].flatMap(graphsIn))];
}

/** The initializers and constants that are used, subgraphs' included. */
export function storedSlotsIn(graph: Graph): Slot[] {
  return graphsIn(graph).flatMap(({ slots }) => slots.filter(({ stored, isUsed }) => stored && isUsed));
}

/** Each node after those whose results it uses, and otherwise in the given order. */
function sorted(nodes: ReadonlyMap<NodeProto, LinkedNode>, order: readonly NodeProto[]): LinkedNode[] {
  const placed = new Set<LinkedNode>();
  const entered = new Set<LinkedNode>();
  for (const first of order.flatMap((proto) => nodes.get(proto) ?? [])) {
    // An explicit stack, since a chain of nodes can be deeper than JavaScript's.
    const stack = entered.has(first) ? [] : [{ node: first, next: 0 }];
    while (stack.length > 0) {
      const top = stack[stack.length - 1];
      entered.add(top.node);
      if (top.next === top.node.uses.length) {
        placed.add(top.node);
        stack.pop();
        continue;
      }
      const { producer, name } = top.node.uses[top.next];
      top.next++;
      const before = producer && nodes.get(producer);
      if (!before || placed.has(before)) continue;
      if (entered.has(before))
        refuseModel(`the graph has a cycle: ${before.label} depends on its own ${quoted(name)}`);
      stack.push({ node: before, next: 0 });
    }
  }
  return [...placed];
}

class Scope {
  readonly #slots = new Map<string, Slot>();
  readonly #captures = new Set<Slot>();
  readonly #outer: Scope | undefined;
  readonly #ids: { next: number };

  constructor(outer?: Scope) {
    this.#outer = outer;
    this.#ids = outer ? outer.#ids : { next: 0 };
  }

  *link(proto: GraphProto, chosen?: readonly string[]): Work<Graph> {
    for (const stored of proto.initializers) this.#define(stored.name, { stored });
    const isFed = ({ name }: ValueInfo): boolean => !this.#slots.get(name)?.stored;
    const inputs = proto.inputs.filter(isFed).map(({ name }) => this.#define(name, {}));
    for (const node of proto.nodes) {
      const source = node.operator === 'Constant' ? { stored: constantOf(node) } : { producer: node };
      for (const name of node.outputs) if (name) this.#define(name, source);
      yield;
    }
    const outputs = chosen
      ? chosen.map((name) => this.#choose(name))
      : proto.outputs.map(
          ({ name }) => this.#use(name) ?? refuseModel(`nothing makes the output ${quoted(name)}`),
        );

    const nodes = new Map<NodeProto, LinkedNode>();
    const needed = new Set(outputs);
    for (const slot of needed) {
      if (!slot.producer || this.#captures.has(slot) || nodes.has(slot.producer)) continue;
      const node = yield* this.#linkNode(slot.producer);
      nodes.set(slot.producer, node);
      for (const used of node.uses) needed.add(used);
      yield;
    }
    const [slots, captures] = [[...this.#slots.values()], [...this.#captures]];
    return { proto, inputs, outputs, nodes: sorted(nodes, proto.nodes), slots, captures };
  }

  *#linkNode(proto: NodeProto): Work<LinkedNode> {
    const use = (name: string): Slot =>
      this.#use(name) ?? refuseModel(`${describeNode(proto)} reads ${quoted(name)}, which nothing makes`);
    const inputs = proto.inputs.map((name) => (name ? use(name) : undefined));
    const subgraphs = new Map<string, Graph>();
    for (const [name, { graph }] of proto.attributes)
      if (graph) subgraphs.set(name, yield* new Scope(this).link(graph));
    const captured = [...subgraphs.values()].flatMap(({ captures }) => captures);
    const uses = [...inputs.filter((slot) => slot !== undefined), ...captured];
    const outputs = proto.outputs.map((name) => (name ? this.#slots.get(name) : undefined));
    return { proto, label: describeNode(proto), inputs, outputs, subgraphs, uses };
  }

  #define(name: string, source: Pick<Slot, 'stored' | 'producer'>): Slot {
    if (this.#slots.has(name)) refuseModel(`the graph defines ${quoted(name)} twice`);
    const slot = {
      id: this.#ids.next,
      name,
      stored: source.stored,
      producer: source.producer,
      isUsed: false,
    };
    this.#ids.next++;
    this.#slots.set(name, slot);
    return slot;
  }

  #use(name: string): Slot | undefined {
    const own = this.#slots.get(name);
    if (own) own.isUsed = true;
    if (own || !this.#outer) return own;
    const captured = this.#outer.#use(name);
    if (captured) this.#captures.add(captured);
    return captured;
  }

  #choose(name: string): Slot {
    const slot = this.#use(name);
    if (slot) return slot;
    const nearest = nearestName(name, [...this.#slots.keys()]);
    const hint = nearest ? `; did you mean ${quoted(nearest)}?` : '';
    throw new OpError(
      'INVALID_OPTION',
      `outputs names ${quoted(name)}, which is no value of the model${hint}`,
    );
  }
}

/** The part of a model's graph that makes its outputs, or the `chosen` values. */
export function link(proto: GraphProto, chosen?: readonly string[]): Work<Graph> {
  return new Scope().link(proto, chosen);
}
