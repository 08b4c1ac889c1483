/** One run's progress through a graph. */
import { withLabel } from '@visionops/compile';
import type { Tensor } from '@visionops/core';
import { formatShape } from '@visionops/core/operator';
import { quoted, refuseModel } from '../errors.js';
import type { Slot } from '../graph/link.js';
import { MAX_SETTING, refuseSize } from '../limits.js';
import type { Setting } from '../operators/node.js';
import { Crops } from '../operators/shift.js';
import type { Work } from '../turns.js';
import { elementCount, handlesIn, isOnHost, isSequence, type Value } from '../values.js';
import type { Holdings } from './holdings.js';
import type { Program, Step } from './steps.js';

/** A loop is unrolled until a piece has taken this many steps. That bounds the size of a trace. */
const UNROLLED_STEPS = 2048;

/** A loaded model, as steps need it. */
export interface Machine extends Setting {
  readonly program: Program;
  readonly stored: ReadonlyMap<Slot, Value>;
  /** Rises when `stored` changes. */
  readonly revision: number;
  /** The model's own, which no run disposes of. */
  readonly tensors: ReadonlySet<Tensor>;
  readonly zeros: ReadonlySet<Tensor>;
}

/** All that a run has between two pieces. */
export interface State {
  readonly pending: readonly Step[];
  readonly values: ReadonlyMap<Slot, Value>;
  /** The tensors that steps wait to see on the host. */
  readonly reads: readonly Slot[];
  readonly iterations: number;
}

/** Runs one piece of a graph: every step that needs nothing more from the device. */
export class Frame {
  readonly #program: Program;
  readonly #holdings: Holdings;
  readonly #values: Map<Slot, Value>;
  readonly #folded = new Map<Slot, Value>();
  /** The next step is the last. */
  readonly #todo: Step[];
  readonly #blocked: Step[] = [];
  readonly #reads = new Set<Slot>();
  #iterations: number;
  #stepsInLoops = 0;
  /** What the running step has assigned. */
  #assigned: Tensor[] = [];
  readonly crops: Crops;
  /** How many elements the steps have made since the last sweep. */
  unswept = 0;

  constructor(
    readonly machine: Machine,
    state: State,
    holdings: Holdings,
  ) {
    this.#program = machine.program;
    this.#holdings = holdings;
    this.crops = new Crops(machine.zeros);
    this.#values = new Map(state.values);
    this.#todo = state.pending.toReversed();
    this.#iterations = state.iterations;
  }

  *advance(): Work {
    for (let step = this.#todo.pop(); step; step = this.#todo.pop()) {
      if (this.#isReady(step)) this.#take(step);
      else this.#blocked.push(step);
      yield;
    }
    if (this.#blocked.length > 0) return;
    for (const slot of this.#program.graph.outputs)
      if (this.#fold(slot)) this.#values.set(slot, this.get(slot));
  }

  /** The value of one of the running step's `uses`. */
  get(slot: Slot): Value {
    return this.#find(slot) as Value;
  }

  /** Gives no further steps, as most steps do. */
  assign(slots: readonly (Slot | undefined)[], values: readonly Value[]): Step[] {
    for (const [index, slot] of slots.entries()) {
      if (!slot?.isUsed && index >= values.length) continue;
      const value = values[index] ?? refuseModel(`it has no output ${index}`);
      if (slot) (this.#program.folds.has(slot) ? this.#folded : this.#values).set(slot, value);
    }
    this.#assigned = this.#assigned.concat(handlesIn(values));
    return [];
  }

  forget(slots: readonly Slot[]): void {
    for (const slot of slots) this.#values.delete(slot);
  }

  countIteration(): void {
    const { maxIterations } = this.machine.limits;
    this.#iterations++;
    if (this.#iterations > maxIterations)
      refuseSize(`the loops have not ended after maxIterations (${maxIterations})`);
  }

  /** Lets go of the values that no step will use. */
  sweep(): void {
    const live = new Set(this.#program.graph.outputs);
    for (const { uses } of [...this.#todo, ...this.#blocked]) for (const slot of uses) live.add(slot);
    // A constant is among the values only if it is read back, perhaps for a step that is folded.
    for (const slot of this.#values.keys())
      if (!live.has(slot) && !this.#isConstant(slot)) this.#values.delete(slot);
    this.#folded.clear();
    this.crops.clear();
    this.#holdings.keepOnly(handlesIn(this.#values.values()));
    this.unswept = 0;
  }

  /** After `advance`. */
  state(): State {
    this.sweep();
    const values = new Map([...this.#values].sort(([a], [b]) => a.id - b.id));
    return { pending: this.#blocked, values, reads: [...this.#reads], iterations: this.#iterations };
  }

  #find(slot: Slot): Value | undefined {
    return this.#values.get(slot) ?? this.machine.stored.get(slot) ?? this.#folded.get(slot);
  }

  #isConstant(slot: Slot): boolean {
    return slot.stored !== undefined || this.#program.folds.has(slot);
  }

  /** Whether a slot has its value, once that is computed if it is a constant. */
  #fold(slot: Slot): boolean {
    if (this.#find(slot)) return true;
    const step = this.#program.folds.get(slot)?.step;
    if (!step || !this.#isReady(step)) return false;
    this.#take(step);
    return true;
  }

  #isReady(step: Step): boolean {
    if (step.iterates && this.#stepsInLoops > UNROLLED_STEPS) return false;
    // A setting is asked for as soon as it exists, so that it shares a wait with others.
    const unread = step.settings.filter((slot) => !this.#fold(slot) || !this.#request(slot, step));
    if (unread.length > 0) return false;
    const { uses } = step;
    return (
      uses.every((slot) => this.#isConstant(slot) || this.#find(slot)) &&
      uses.every((slot) => this.#fold(slot))
    );
  }

  /** Whether a value is on the host. If not, it will be for the next piece. */
  #request(slot: Slot, { node }: Step): boolean {
    const value = this.get(slot);
    if (!isSequence(value) && isOnHost(value)) return true;
    if (isSequence(value) || elementCount(value.shape) > MAX_SETTING) {
      const found = isSequence(value) ? 'a sequence' : formatShape(value.shape);
      refuseModel(`${node.label}: ${quoted(slot.name)} must be at most ${MAX_SETTING} numbers, got ${found}`);
    }
    this.#values.set(slot, value);
    this.#reads.add(slot);
    return false;
  }

  #take(step: Step): void {
    let following: readonly Step[] = [];
    const made = this.machine.device.scope(() => {
      this.#assigned = [];
      following = withLabel(step.node.label, () => step.run(this));
      return this.#assigned;
    });
    this.#holdings.adopt(made);
    for (const { shape } of made) this.unswept += elementCount(shape);
    if (step.iterates) this.#stepsInLoops += following.length;
    for (const next of following.toReversed()) this.#todo.push(next);
  }
}
