/** Takes a graph from its inputs to its outputs, piece by piece. */
import type { ProfiledStep } from '@visionops/compile';
import type { Tensor } from '@visionops/core';
import type { Slot } from '../graph/link.js';
import { Turns } from '../turns.js';
import { type HostValue, handlesIn, tensorsIn } from '../values.js';
import type { Machine, State } from './frame.js';
import { Holdings } from './holdings.js';
import { type Pieces, type Replayed, withTensors } from './pieces.js';
import { type Signal, unlessAborted } from './signal.js';
import { copyOf, isFinished, outputsOf, uncompiled } from './uncompiled.js';

/** What one call of `run` or `profile` asks for. */
export interface Request {
  readonly inputs: ReadonlyMap<Slot, Tensor>;
  readonly signal: Signal | undefined;
  /** Gives the machine, or a promise of it if the model must first catch up with its weights. */
  machine(): Machine | Promise<Machine>;
  /** Throws if the run must stop. */
  check(): void;
  /** Takes each piece's steps. */
  readonly profile?: ProfiledStep[] | undefined;
}

/** Where the next piece is cached, if it is to be compiled. */
export type Choice = { readonly pieces: Pieces; readonly key: string } | undefined;

export class Run {
  readonly #request: Request;
  readonly #inputs: ReadonlySet<Tensor>;
  readonly #holdings: Holdings;
  readonly #unshared = new Set<Tensor>();
  readonly #cancellers: (() => void)[] = [];
  readonly #turns = new Turns();
  #state: State;

  constructor(request: Request, own: ReadonlySet<Tensor>) {
    this.#request = request;
    this.#inputs = new Set(request.inputs.values());
    this.#holdings = new Holdings(own, this.#inputs);
    this.#state = { pending: [], values: request.inputs, reads: [], iterations: 0 };
  }

  /** Up to the last wait this is synchronous, for a model of one piece that has run before. */
  async finish(choose: (machine: Machine, state: State) => Choice): Promise<Record<string, Tensor>> {
    try {
      const given = this.#request.machine();
      const machine = given instanceof Promise ? await this.#wait(() => given) : given;
      this.#state = { ...this.#state, pending: machine.program.steps };
      while (!isFinished(machine, this.#state)) {
        const choice = choose(machine, this.#state);
        const piece = choice?.pieces.find(choice.key);
        if (choice && piece && !this.#request.profile)
          this.#replay(choice.pieces.replay(machine, this.#state, piece));
        else await this.#wait(() => (choice ? this.#compile(machine, choice) : this.#interpret(machine)));
        if (!isFinished(machine, this.#state)) await this.#wait(() => this.#read());
      }
      const outputs = outputsOf(machine, this.#state, this.#holdings, this.#unshared);
      await unlessAborted(machine.device.idle(), this.#request.signal);
      this.#holdings.release(Object.values(outputs));
      return outputs;
    } catch (error) {
      for (const cancel of this.#cancellers) cancel();
      this.#holdings.release([]);
      throw error;
    }
  }

  /** Once `run` has returned, its caller may write to the inputs or dispose of them. */
  async #wait<T>(work: () => Promise<T>): Promise<T> {
    const copies = new Map<Tensor, Tensor>();
    for (const tensor of tensorsIn(this.#state.values.values())) {
      if (!this.#inputs.has(tensor) || copies.has(tensor)) continue;
      copies.set(tensor, copyOf(tensor));
      this.#holdings.adopt(copies.values());
    }
    if (copies.size > 0) this.#state = withTensors(this.#state, (tensor) => copies.get(tensor) ?? tensor);
    const result = await work();
    this.#request.check();
    return result;
  }

  #replay({ state, results, cancel }: Replayed): void {
    this.#state = state;
    this.#cancellers.push(cancel);
    this.#holdings.adopt(results);
    this.#holdings.keepOnly(handlesIn(state.values.values()));
    for (const result of results) this.#unshared.add(result);
  }

  async #compile(machine: Machine, { pieces, key }: NonNullable<Choice>): Promise<void> {
    const { signal, profile } = this.#request;
    const piece = pieces.find(key) ?? (await pieces.prepare(machine, this.#state, key, signal));
    await this.#turns.share();
    this.#request.check();
    const replayed = pieces.replay(machine, this.#state, piece);
    this.#holdings.adopt(replayed.results);
    // After a replay, so that packing the weights is not timed.
    for (const step of profile ? await pieces.profile(machine, this.#state, piece) : []) profile?.push(step);
    this.#replay(replayed);
  }

  async #interpret(machine: Machine): Promise<void> {
    this.#state = await this.#turns.finish(
      uncompiled(machine, this.#state, this.#holdings, this.#request.check),
    );
  }

  /** Brings the values that steps wait for to the host, side by side. */
  async #read(): Promise<void> {
    const { reads, values } = this.#state;
    const copies = reads.map(async (slot): Promise<[Slot, HostValue]> => {
      const tensor = values.get(slot) as Tensor;
      return [slot, { dtype: tensor.dtype, shape: tensor.shape, data: await tensor.read() }];
    });
    const read = await unlessAborted(Promise.all(copies), this.#request.signal);
    this.#state = { ...this.#state, values: new Map([...values, ...read]), reads: [] };
    await this.#turns.share();
  }
}
