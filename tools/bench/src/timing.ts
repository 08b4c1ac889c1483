import type { Runner } from './contenders/contender.js';
import { median, sum } from './statistics.js';

/** Where calls are queued, there is one wait for this many, so that the work is timed and not the wait. */
export const BURST: number = 10;

const TURN_MS = 40;
/** A runner whose calls take seconds sits out the remaining rounds once it has had this many, and this long. */
const ENOUGH = { rounds: 3, ms: 1500 };

/**
 * Each call's milliseconds, without the `prepare` before it. The first call finds cold caches and sleeping threads,
 * so it counts only if alone.
 */
export async function timeCalls(
  call: () => unknown,
  duration: number,
  prepare?: () => Promise<void>,
): Promise<number[]> {
  const times: number[] = [];
  const end = performance.now() + duration;
  do {
    if (prepare) await prepare();
    const start = performance.now();
    await call();
    times.push(performance.now() - start);
  } while (performance.now() < end);
  return times.length > 1 ? times.slice(1) : times;
}

/** Each runner's median milliseconds a call. They take turns, so that a busy spell on the machine slows them all. */
export async function race(
  runners: readonly Pick<Runner, 'time'>[],
  rounds: number,
  turn: number = TURN_MS,
  enough: number = ENOUGH.ms,
): Promise<number[]> {
  const turns = runners.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (let place = 0; place < runners.length; place++) {
      const index = (place + round) % runners.length;
      if (round >= ENOUGH.rounds && sum(turns[index]) > enough) continue;
      turns[index].push(median(await runners[index].time(turn)));
    }
  }
  return turns.map(median);
}
