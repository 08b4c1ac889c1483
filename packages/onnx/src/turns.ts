/** Long work is a generator that yields wherever it may pause, so that it can share the thread. */

import { nextTask } from '@visionops/core/recording';

// Node and browsers both have it, but the language's own types do not.
declare const performance: { now(): number };

export type Work<Result = void> = Generator<void, Result, void>;

/** Leaves room, within 50 ms, for a slow last step and a garbage collection. */
const TURN_MILLISECONDS = 10;

/** Measures how long one job has held the thread. */
export class Turns {
  #end: number = performance.now() + TURN_MILLISECONDS;

  get isOver(): boolean {
    return performance.now() > this.#end;
  }

  /** Lets the event loop run, if this turn is over. */
  async share(): Promise<void> {
    if (!this.isOver) return;
    await nextTask();
    this.#end = performance.now() + TURN_MILLISECONDS;
  }

  async finish<Result>(work: Work<Result>): Promise<Result> {
    for (;;) {
      const step = work.next();
      if (step.done) return step.value;
      if (this.isOver) await this.share();
    }
  }
}

export function finishAtOnce<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}
