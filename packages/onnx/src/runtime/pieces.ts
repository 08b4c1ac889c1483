/** The compiled pieces of a graph. A piece goes from one state to the next in a single replay. */
import { type Compiled, compile, type ProfiledStep } from '@visionops/compile';
import type { Tensor } from '@visionops/core';
import type { Work } from '../turns.js';
import { isOnHost, isSequence, mapTensors, type Operand, tensorsIn, type Value } from '../values.js';
import { Frame, type Machine, type State } from './frame.js';
import { Holdings } from './holdings.js';
import type { Signal } from './signal.js';

type Named = Record<string, Tensor>;

/** A state, with each tensor standing for the input or result of a replay that has its name. */
interface Template {
  readonly state: State;
  readonly names: ReadonlyMap<Tensor, string>;
}

/** One use of a piece. */
interface Job {
  readonly machine: Machine;
  readonly state: State;
  readonly inputs: Named;
  /** What tracing has made. A result may be among it, so it outlasts the trace. */
  readonly traced: Holdings;
  after?: Template | undefined;
}

/** What a replay left. */
export interface Replayed {
  readonly state: State;
  /** New tensors, each with storage of its own. */
  readonly results: readonly Tensor[];
  cancel(): void;
}

function describeValue(value: Value, names: ReadonlyMap<Tensor, string>): string {
  if (isSequence(value)) return `(${value.map((operand) => describeValue(operand, names))})`;
  const spec = `${value.dtype}[${value.shape}]`;
  if (!isOnHost(value)) return spec + names.get(value);
  const { buffer, byteOffset, byteLength } = value.data;
  return `${spec}=${new Uint8Array(buffer, byteOffset, byteLength)}`;
}

function namesOf(state: State): Map<Tensor, string> {
  return new Map(
    [...new Set(tensorsIn(state.values.values()))].map((tensor, index) => [tensor, `x${index}`]),
  );
}

/** Equal for two states from which the same calls follow. */
export function keyOf({ program, revision }: Machine, state: State): string {
  const names = namesOf(state);
  const pending = state.pending === program.steps ? '' : state.pending.map(({ id }) => id);
  const values = Array.from(state.values, ([{ id }, value]) => `${id}:${describeValue(value, names)}`);
  return `${revision};${state.iterations};${pending};${values.join(' ')}`;
}

export function withTensors(state: State, tensorFor: (tensor: Tensor) => Operand): State {
  return {
    ...state,
    values: new Map(Array.from(state.values, ([slot, value]) => [slot, mapTensors(value, tensorFor)])),
  };
}

/** A piece whose plan has been made. */
export interface Piece {
  /** For `compile`. It is never used again, so a plan that outlives its piece does no harm. */
  readonly serial: string;
  readonly after: Template;
}

/** A bounded cache of pieces, which share their folded constants. */
export class Pieces {
  /** The least recently used first. */
  readonly #pieces = new Map<string, Piece>();
  readonly #limit: number;
  readonly #compiled: Compiled<Named, Named>;
  /** The job that `#compiled` is being called for. */
  #current: Job | undefined;
  #serial = 0;

  constructor(limit: number) {
    const current = (): Job => this.#current as Job;
    const traceCurrent = function* (inputs: Named): Work<Named> {
      return yield* trace(current(), inputs);
    };
    this.#limit = limit;
    this.#compiled = compile(traceCurrent, { maxPlans: limit });
  }

  find(key: string): Piece | undefined {
    const piece = this.#pieces.get(key);
    if (piece) this.#remember(key, piece);
    return piece;
  }

  /** Traces and plans a piece, and lets the event loop turn meanwhile. */
  async prepare(machine: Machine, state: State, key: string, signal: Signal | undefined): Promise<Piece> {
    this.#serial++;
    const serial = String(this.#serial);
    const job = jobOf(machine, state);
    try {
      await this.#during(job, () => this.#compiled.prepare(job.inputs, { key: serial, signal }));
    } finally {
      job.traced.release([]);
    }
    const piece = { serial, after: job.after as Template };
    this.#remember(key, piece);
    return piece;
  }

  replay(machine: Machine, state: State, { serial, after }: Piece): Replayed {
    const job = jobOf(machine, state);
    try {
      const results = this.#during(job, () => this.#compiled(job.inputs, { key: serial }));
      const tensors = { ...job.inputs, ...results };
      return {
        state: withTensors(after.state, (tensor) => tensors[after.names.get(tensor) as string]),
        results: Object.values(results),
        cancel: () => this.#compiled.cancel(results),
      };
    } finally {
      job.traced.release([]);
    }
  }

  async profile(machine: Machine, state: State, { serial }: Piece): Promise<ProfiledStep[]> {
    const job = jobOf(machine, state);
    try {
      return await this.#during(job, () => this.#compiled.profile(job.inputs, { key: serial }));
    } finally {
      job.traced.release([]);
    }
  }

  dispose(): void {
    this.#compiled.dispose();
    this.#pieces.clear();
  }

  #during<T>(job: Job, call: () => T): T {
    this.#current = job;
    try {
      return call();
    } finally {
      this.#current = undefined;
    }
  }

  #remember(key: string, piece: Piece): void {
    this.#pieces.delete(key);
    this.#pieces.set(key, piece);
    const [oldest] = this.#pieces.keys();
    if (this.#pieces.size > this.#limit) this.#pieces.delete(oldest);
  }
}

function jobOf(machine: Machine, state: State): Job {
  const inputs = Object.fromEntries(Array.from(namesOf(state), ([tensor, name]) => [name, tensor]));
  return { machine, state, inputs, traced: new Holdings(machine.tensors) };
}

/** Runs a piece on `compile`'s placeholders for its inputs. What it only passes on is no result, and is not copied. */
function* trace(job: Job, placeholders: Named): Work<Named> {
  const given = namesOf(job.state);
  const frame = new Frame(
    job.machine,
    withTensors(job.state, (tensor) => placeholders[given.get(tensor) as string]),
    job.traced,
  );
  yield* frame.advance();
  const state = frame.state();
  const names = new Map(Object.entries(placeholders).map(([name, tensor]) => [tensor, name]));
  const results: Named = {};
  for (const tensor of tensorsIn(state.values.values())) {
    if (names.has(tensor)) continue;
    const name = `y${names.size}`;
    names.set(tensor, name);
    results[name] = tensor;
  }
  job.after = { state, names };
  return results;
}
