/** Long work as a generator, which yields wherever it could let the event loop turn. */
import { nextTask } from '@visionops/core/recording';

declare const performance: { now(): number };

export type Work<T> = Generator<void, T, void>;

/** A small part of the 50 ms at which browsers call a task long, since a slice ends only at a yield. */
const SLICE_MILLISECONDS = 12;

export function now(): number {
  return performance.now();
}

export function atOnce<T>(work: Work<T>): T {
  let step = work.next();
  while (!step.done) step = work.next();
  return step.value;
}

/** `check` runs after each pause, and ends the work by throwing. */
export async function inSlices<T>(work: Work<T>, check: () => void): Promise<T> {
  let start = now();
  let step = work.next();
  while (!step.done) {
    if (now() - start > SLICE_MILLISECONDS) {
      await nextTask();
      try {
        check();
      } catch (error) {
        work.throw(error);
        throw error;
      }
      start = now();
    }
    step = work.next();
  }
  return step.value;
}
