/** A compiled graph as one submission, on the same buffers and bind groups each time. */
import type { Replay, Sequence } from '@visionops/core/plugin';
import { HARDWARE_BUDGET } from '../tuning.js';
import type { WebGpuBackend } from './backend.js';
import { allOf, type ErrorScope } from './error-scope.js';
import type { DeviceBuffer } from './pool.js';
import { type Bind, mayBeMissing } from './queue.js';
import { canTime, timeLaps } from './stopwatch.js';

interface Sharing {
  /** The size of each shared buffer. */
  readonly sizes: readonly number[];
  /** For each temporary, the one that holds it. */
  readonly homes: readonly number[];
}

/**
 * WebGPU lets no dispatch read one range of a buffer and write another, so there can be no arena. Instead, temporaries
 * whose lifetimes differ take turns in whole buffers: each in the smallest free one that fits, or else the largest.
 */
function shareBuffers({ steps, given, temporaries }: Sequence): Sharing {
  const used = steps.map(({ inputs, outputs }) =>
    [...Object.values(inputs), ...Object.values(outputs)].map((slot) => slot - given).filter((i) => i >= 0),
  );
  const lastSteps = new Map(used.flatMap((all, step) => all.map((temporary) => [temporary, step])));
  const sizes: number[] = [];
  const busyUntil: number[] = [];
  const homes: number[] = [];
  for (const [step, all] of used.entries()) {
    for (const temporary of all) {
      if (homes[temporary] !== undefined) continue;
      const { bytes } = temporaries[temporary];
      const free = [...sizes.keys()].filter((i) => busyUntil[i] < step).sort((a, b) => sizes[a] - sizes[b]);
      const home = free.find((i) => sizes[i] >= bytes) ?? free.at(-1) ?? sizes.length;
      sizes[home] = Math.max(sizes[home] ?? 0, bytes);
      busyUntil[home] = lastSteps.get(temporary) as number;
      homes[temporary] = home;
    }
  }
  return { sizes, homes };
}

interface KeptGroup {
  readonly resources: readonly GPUBufferBinding[];
  readonly group: GPUBindGroup;
}

/** Gives a `Bind` for each run of one step. Each use of a pipeline finds the group of the same use in the run before. */
function groupKeeper(create: Bind): () => Bind {
  let latest = new Map<GPUComputePipeline, KeptGroup[]>();
  return () => {
    const [earlier, own] = [latest, new Map<GPUComputePipeline, KeptGroup[]>()];
    latest = own;
    return (pipeline, resources) => {
      const matches = (kept: KeptGroup | undefined): boolean | undefined =>
        kept?.resources.every(
          ({ buffer, size }, i) => buffer === resources[i].buffer && size === resources[i].size,
        );
      const uses = own.get(pipeline) ?? [];
      // The pieces of a long dispatch share one.
      const kept = [uses.at(-1), earlier.get(pipeline)?.[uses.length]].find(matches);
      const group = kept?.group ?? create(pipeline, resources);
      uses.push({ resources, group });
      own.set(pipeline, uses);
      return group;
    };
  };
}

export function planReplay(backend: WebGpuBackend, sequence: Sequence): Replay<DeviceBuffer> {
  const { pool, queue } = backend;
  const { steps, temporaries } = sequence;
  const { sizes, homes } = shareBuffers(sequence);
  for (const bytes of sizes) pool.checkSize('a tensor between two layers', bytes);
  const keepers = steps.map(() => groupKeeper(queue.bind));
  let hasRun = false;

  const enqueue = (buffers: readonly DeviceBuffer[], beforeStep?: () => void): void => {
    const named = (slots: Readonly<Record<string, number>>): Record<string, DeviceBuffer> =>
      Object.fromEntries(Object.entries(slots).map(([name, slot]) => [name, buffers[slot]]));
    // Of the steps that have written a part of each buffer.
    const scopes: (ErrorScope | undefined)[] = [];
    for (const [step, { run, inputs, outputs }] of steps.entries()) {
      beforeStep?.();
      queue.bind = keepers[step]();
      run(named(inputs), named(outputs));
      for (const slot of Object.values(outputs)) {
        scopes[slot] = allOf([scopes[slot], buffers[slot].scope]);
        buffers[slot].scope = scopes[slot];
      }
    }
  };

  const replay = (given: readonly DeviceBuffer[], beforeStep?: () => void): undefined => {
    const shared = sizes.map((bytes) => backend.alloc(bytes));
    const own = temporaries.map(({ bytes }, i): DeviceBuffer => ({ chunk: shared[homes[i]].chunk, bytes }));
    // The first run's steps also make buffers of their own: packed weights and working memory.
    const alone = !hasRun || [...given, ...shared].some(mayBeMissing);
    hasRun = true;
    if (alone) queue.submit();
    const { bind, budget, isReplaying } = queue;
    Object.assign(queue, { budget: HARDWARE_BUDGET, isReplaying: true });
    try {
      enqueue([...given, ...own], beforeStep);
    } finally {
      Object.assign(queue, { bind, budget, isReplaying });
      for (const buffer of own) backend.forgetPacked(buffer);
      // The pool gives out the last one first, so the next run gets the same ones.
      for (const buffer of shared.reverse()) backend.free(buffer);
    }
    if (alone || given.some((buffer) => buffer.shared)) queue.submit();
  };
  const time: Replay<DeviceBuffer>['time'] = (given) =>
    timeLaps(backend, steps.length, (startLap) => replay(given, startLap));
  return { run: (given) => replay(given), ...(canTime(backend, steps.length) && { time }) };
}
