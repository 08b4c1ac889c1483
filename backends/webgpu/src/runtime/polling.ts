/**
 * While any of its promises is pending, Dawn polls the GPU by calling the global `setImmediate` again and again, which
 * takes a whole core. It has no setting for that, but it looks the function up each time. So for just as long as one
 * of our calls or one of its polls runs, that name stands for a scheduler that sleeps.
 */
import { POLL_MILLISECONDS, WINDOWS_TICK_MILLISECONDS } from '../tuning.js';

/** Until then a poll follows at once, since a short wait would lose more to a timer than it lasts. */
let spinsUntil = 0;
let schedule: typeof setImmediate = setImmediate;

function withOwnScheduler<T>(body: () => T): T {
  const outer = globalThis.setImmediate;
  if (outer !== (schedulePoll as unknown)) schedule = outer;
  globalThis.setImmediate = schedulePoll as never;
  try {
    return body();
  } finally {
    globalThis.setImmediate = outer;
  }
}

function schedulePoll(processEvents: () => void): void {
  const poll = (): void => withOwnScheduler(processEvents);
  if (performance.now() < spinsUntil) schedule(poll);
  else setTimeout(poll, POLL_MILLISECONDS);
}

/** Runs `body`, which starts a wait for the GPU. */
export function paced<T>(body: () => T): T {
  spinsUntil =
    performance.now() + (process.platform === 'win32' ? WINDOWS_TICK_MILLISECONDS : POLL_MILLISECONDS);
  return withOwnScheduler(body);
}
