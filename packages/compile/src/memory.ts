/** Places buffers in one arena, so that those whose lifetimes differ share memory. */

/** What GPUs ask of a binding's offset, and a whole number of cache lines. */
const ALIGNMENT = 256;

/** An arena this much larger than the largest live set is good enough. Most are, at the first attempt. */
const SLACK = 1.1;
const MAX_RETRIES = 32;

export interface Lifetime {
  readonly bytes: number;
  /** The first step that uses the buffer, and the last. */
  readonly first: number;
  readonly last: number;
}

export interface Arena {
  readonly offsets: readonly number[];
  readonly bytes: number;
}

/** For each buffer, those that are live at some step with it. */
function conflictsOf(lifetimes: readonly Lifetime[]): number[][] {
  const conflicts = lifetimes.map((): number[] => []);
  let live: number[] = [];
  for (const [born, { first }] of lifetimes.entries()) {
    live = live.filter((other) => lifetimes[other].last >= first);
    for (const other of live) conflicts[other].push(born);
    conflicts[born].push(...live);
    live.push(born);
  }
  return conflicts;
}

/** Gives each buffer in turn the lowest gap that holds it. The low addresses are used most, and so stay in cache. */
function firstFit(order: readonly number[], sizes: readonly number[], conflicts: readonly number[][]): Arena {
  const offsets = sizes.map(() => -1);
  let bytes = 0;
  for (const buffer of order) {
    const placed = conflicts[buffer].filter((other) => offsets[other] >= 0);
    let offset = 0;
    for (const other of placed.sort((a, b) => offsets[a] - offsets[b])) {
      if (offset + sizes[buffer] <= offsets[other]) break;
      offset = Math.max(offset, offsets[other] + sizes[other]);
    }
    offsets[buffer] = offset;
    bytes = Math.max(bytes, offset + sizes[buffer]);
  }
  return { offsets, bytes };
}

/** The most bytes that are live at one step, which no arena can undercut. */
function mostLive(sizes: readonly number[], conflicts: readonly number[][]): number {
  let most = 0;
  for (const born of sizes.keys()) {
    const older = conflicts[born].filter((other) => other < born);
    most = Math.max(
      most,
      older.reduce((sum, other) => sum + sizes[other], sizes[born]),
    );
  }
  return most;
}

/** `lifetimes` are in the order of their first steps. */
export function planArena(lifetimes: readonly Lifetime[]): Arena {
  const sizes = lifetimes.map(({ bytes }) => Math.ceil(bytes / ALIGNMENT) * ALIGNMENT);
  const conflicts = conflictsOf(lifetimes);
  const goal = SLACK * mostLive(sizes, conflicts);
  let order = [...sizes.keys()].sort((a, b) => sizes[b] - sizes[a]);
  let arena = firstFit(order, sizes, conflicts);
  let best = arena;
  // Largest first can leave gaps that nothing fits. The buffer that ended up on top then gets the first choice.
  for (let retry = 0; retry < MAX_RETRIES && best.bytes > goal; retry++) {
    const top = sizes.findIndex((size, buffer) => arena.offsets[buffer] + size === arena.bytes);
    order = [top, ...order.filter((buffer) => buffer !== top)];
    arena = firstFit(order, sizes, conflicts);
    if (arena.bytes < best.bytes) best = arena;
  }
  return best;
}
