// Runs jobs one at a time, so that none disturbs another's timing, and skips those that are out of date.
import { find } from './dom.js';
import { engine } from './engine.js';

const waiting = new Map<Element, () => Promise<void>>();
let draining: Promise<void> | undefined;
let pause: Promise<void> = Promise.resolve();
let unfinished = 0;

/** Marks the page as busy until `work` has settled. */
export async function whileBusy<T>(work: Promise<T>): Promise<T> {
  unfinished++;
  find('main').ariaBusy = 'true';
  try {
    return await work;
  } finally {
    unfinished--;
    find('main').ariaBusy = String(unfinished > 0);
  }
}

async function drain(): Promise<void> {
  while (waiting.size > 0) {
    // Even without a pause this lets the caller finish, which may have more to queue, or to replace.
    await pause;
    const [[card, job]] = waiting;
    waiting.delete(card);
    await job().catch(reportError);
    card.ariaBusy = String(waiting.has(card));
    find('#tensors').textContent = String(await engine.liveTensors());
  }
  draining = undefined;
}

/** Queues `job`, in the place of any that is still waiting for `card`, which is marked as busy until then. */
export function addJob(card: Element, job: () => Promise<void>): void {
  waiting.set(card, job);
  card.ariaBusy = 'true';
  draining ??= whileBusy(drain());
}

/** No further job starts before `until` is fulfilled. */
export function pauseJobs(until: Promise<void>): void {
  pause = until;
}

export async function jobsDone(): Promise<void> {
  await draining;
}
