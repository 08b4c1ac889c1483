/** Decides which pieces of a model are compiled, and keeps those. */
import type { Tensor } from '@visionops/core';
import { tensorsIn } from '../values.js';
import type { Machine, State } from './frame.js';
import { keyOf, Pieces } from './pieces.js';
import { type Choice, type Request, Run } from './run.js';

/** Plans for as many sets of input sizes. */
const FIRST_PIECES = 16;
/** Faster R-CNN has about ten later pieces for an image. */
const LATER_PIECES = 64;
const REMEMBERED_KEYS = 256;

export class Runner {
  /** Apart, so that the many later pieces never push out the first, which is the largest. */
  readonly #first = new Pieces(FIRST_PIECES);
  readonly #later = new Pieces(LATER_PIECES);
  readonly #seen = new Set<string>();

  run(request: Request, own: ReadonlySet<Tensor>): Promise<Record<string, Tensor>> {
    return new Run(request, own).finish((machine, state) => this.#choose(machine, state, request));
  }

  dispose(): void {
    this.#first.dispose();
    this.#later.dispose();
  }

  /** Sizes that depend on data may never come again, so a later piece is compiled only at its second sight. */
  #choose(machine: Machine, state: State, { profile }: Request): Choice {
    if (tensorsIn(state.values.values()).length === 0) return undefined;
    if (state.pending === machine.program.steps) return { pieces: this.#first, key: keyOf(machine, state) };
    // Within a loop the state holds the iteration's number, and so does not repeat.
    if (!profile && state.pending.some(({ iterates }) => iterates)) return undefined;
    const key = keyOf(machine, state);
    if (profile || this.#later.find(key) || this.#seen.delete(key)) return { pieces: this.#later, key };
    this.#seen.add(key);
    const [oldest] = this.#seen;
    if (this.#seen.size > REMEMBERED_KEYS) this.#seen.delete(oldest);
    return undefined;
  }
}
