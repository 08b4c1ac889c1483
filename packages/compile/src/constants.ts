/** Constant folding: what is computed from weights alone runs once, and again when one of them is written. */
import type { Tensor } from '@visionops/core';
import { bufferOf, type Replay, tensorOn } from '@visionops/core/plugin';
import { hold, identityOf, versionOf } from '@visionops/core/recording';
import { type Buffer, type Graph, type Node, Uses } from './graph.js';
import { schedule } from './schedule.js';
import { specsOf, type Target } from './target.js';

/** Values that outlast a replay: a weight's, or a folded constant's. */
export interface Kept {
  readonly tensor: Tensor;
  /** Rises whenever the values change. */
  version(): number;
}

/** A constant on the device. Every plan that computes it in the same way has the same one. */
class Folded implements Kept {
  users: number = 0;
  #version = -1;

  constructor(
    readonly key: string,
    readonly tensor: Tensor,
  ) {}

  version(): number {
    return this.#version;
  }

  refresh(sources: readonly Kept[], replay: Replay): void {
    const version = sources.reduce((sum, source) => sum + source.version(), 0);
    if (version === this.#version) return;
    replay.run([...sources, this].map(({ tensor }) => bufferOf(tensor)));
    this.#version = version;
  }
}

/** A plan's share of a pool. */
export interface Constants {
  /** The graph without the nodes that were folded. */
  readonly nodes: readonly Node[];
  /** The weights and constants that those nodes and the results need. */
  readonly kept: ReadonlyMap<Buffer, Kept>;
  /** Enqueues the constants that are new, or whose weights have been written. */
  refresh(): void;
  release(): void;
}

function keptWeight(tensor: Tensor): Kept {
  return { tensor, version: () => versionOf(tensor) };
}

/** JSON has one word for NaN and both infinities, and one for both zeros. */
function exactly(_: string, value: unknown): unknown {
  if (Object.is(value, -0)) return '-0';
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}

/** The nodes that compute `root`, and the buffers that they read among those that are `kept`. */
function recipeOf(
  root: Buffer,
  uses: Uses,
  kept: ReadonlyMap<Buffer, Kept>,
  positions: ReadonlyMap<Node, number>,
): { nodes: Node[]; sources: Buffer[] } {
  const buffers = new Set([root]);
  const nodes = new Set<Node>();
  for (const buffer of buffers) {
    const writer = kept.has(buffer) ? undefined : uses.writerOf(buffer);
    if (writer) nodes.add(writer);
    for (const view of Object.values(writer?.inputs ?? {})) buffers.add(view.buffer);
  }
  const order = (a: Node, b: Node): number => (positions.get(a) ?? 0) - (positions.get(b) ?? 0);
  const written = new Set(
    [...nodes].flatMap(({ outputs }) => Object.values(outputs).map(({ buffer }) => buffer)),
  );
  const sources = [...buffers].filter((buffer) => kept.has(buffer) && !written.has(buffer));
  return { nodes: [...nodes].sort(order), sources };
}

/** The folded constants of all of one function's plans. */
export class ConstantPool {
  readonly #folded = new Map<string, Folded>();
  readonly #ids = new WeakMap<object, number>();
  #nextId = 0;

  /** A number that stands for an object in a key. */
  idOf(object: object): number {
    if (!this.#ids.has(object)) this.#ids.set(object, this.#nextId++);
    return this.#ids.get(object) as number;
  }

  fold(graph: Graph, target: Target): Constants {
    const isFolded = ({ outputs }: Node): boolean => Object.values(outputs)[0].buffer.kind === 'constant';
    const nodes = graph.nodes.filter((node) => !isFolded(node));
    const views = [...nodes.flatMap(({ inputs }) => Object.values(inputs)), ...Object.values(graph.outputs)];
    const needed = new Set(views.map(({ buffer }) => buffer));
    const folding = graph.nodes.filter(isFolded);
    const uses = new Uses({ nodes: folding, outputs: {} });
    const positions = new Map(folding.map((node, position) => [node, position]));

    const kept = new Map<Buffer, Kept>();
    for (const { buffer } of [...views, ...folding.flatMap(({ inputs }) => Object.values(inputs))])
      if (buffer.tensor) kept.set(buffer, keptWeight(buffer.tensor));
    const shares: { folded: Folded; sources: Kept[]; replay: Replay }[] = [];
    const release = (): void => {
      for (const { folded } of shares.splice(0)) this.#release(folded);
    };
    const roots = folding
      .flatMap(({ outputs }) => Object.values(outputs))
      .filter(({ buffer }) => needed.has(buffer));
    try {
      for (const { buffer } of roots) {
        const recipe = recipeOf(buffer, uses, kept, positions);
        const sources = recipe.sources.map((source) => kept.get(source) as Kept);
        const given = [...recipe.sources, buffer];
        const replay = schedule(recipe.nodes, given, target);
        const folded = this.#acquire(this.#keyOf(recipe.nodes, given, sources, target), buffer, target);
        shares.push({ folded, sources, replay });
        kept.set(buffer, folded);
      }
    } catch (error) {
      release();
      throw error;
    }
    const refresh = (): void => {
      for (const { folded, sources, replay } of shares) folded.refresh(sources, replay);
    };
    return { nodes, kept: new Map([...kept].filter(([buffer]) => needed.has(buffer))), refresh, release };
  }

  /** Equal only for the same kernels on the same values. An operator's params may be anything, so they never are. */
  #keyOf(nodes: readonly Node[], given: readonly Buffer[], sources: readonly Kept[], target: Target): string {
    const slots = new Map(given.map((buffer, slot) => [buffer, slot]));
    const steps = nodes.map((node) => {
      const operands = [...Object.values(node.inputs), ...Object.values(node.outputs)].map(({ buffer }) => {
        if (!slots.has(buffer)) slots.set(buffer, slots.size);
        return slots.get(buffer);
      });
      return [node.kernel.id, node.dense ? this.idOf(node) : node.params, specsOf(node), operands];
    });
    const values = sources.map(({ tensor }) => this.idOf(identityOf(tensor)));
    return JSON.stringify([this.idOf(target.device), values, steps], exactly);
  }

  #acquire(key: string, { length, dtype }: Buffer, { device, backend }: Target): Folded {
    let folded = this.#folded.get(key);
    if (!folded) {
      const scoped = tensorOn(device, [length], dtype, (bytes) => backend.alloc(bytes));
      folded = new Folded(key, hold(scoped));
      scoped.dispose();
      this.#folded.set(key, folded);
    }
    folded.users++;
    return folded;
  }

  #release(folded: Folded): void {
    if (--folded.users > 0) return;
    this.#folded.delete(folded.key);
    folded.tensor.dispose();
  }
}
