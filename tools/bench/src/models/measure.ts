/** Times one model, with each side in processes of its own. */
import { readFileSync } from 'node:fs';
import { inspectOnnx } from '@visionops/onnx';
import type { Runner } from '../contenders/contender.js';
import { DEFAULT_ALLOCATOR, Worker, WorkerEnded } from '../contenders/worker.js';
import type { HostTensors } from '../host-tensor.js';
import { race } from '../timing.js';
import type { Usage } from '../workers/serve.js';
import { modelDisagreement } from './agreement.js';
import { inputsFor, type ModelFile, type Size } from './folder.js';

/** A model's call is longer than a layer's, and a turn should hold several. */
const TURN_MS = 100;

export interface Side {
  readonly name: string;
  /** Each starts a process. The best of them counts, for each figure. */
  readonly starts: readonly (() => Worker)[];
}

export interface Figures {
  readonly description: string;
  readonly steadyMilliseconds: number;
  readonly firstMilliseconds: number;
  readonly peakBytes: number;
}

export interface Timed {
  readonly name: string;
  readonly shapes: readonly (readonly number[])[];
  /** In the order of the sides. */
  readonly figures: readonly Figures[];
}

export interface Untimed {
  readonly name: string;
  readonly reason: string;
  /** The sides disagree or one has crashed, which fails the run. A refusal does not. */
  readonly isFailure: boolean;
}

interface Started {
  readonly side: Side;
  readonly worker: Worker;
  readonly runner: Runner;
}

/** Ours runs as it does for a user. */
export function ourSide(threads: number): Side {
  const start = (): Worker => Worker.node('model-ours.ts', threads, process.cwd(), DEFAULT_ALLOCATOR);
  return { name: 'visionops', starts: [start, start] };
}

/** The tuned allocator can save onnxruntime time and cost it memory, so it runs with and without. */
export function onnxruntimeSide(threads: number, packageFolder: string): Side {
  const under = (env: NodeJS.ProcessEnv) => (): Worker =>
    Worker.node('model-onnxruntime.ts', threads, packageFolder, env);
  return { name: 'onnxruntime', starts: [under(DEFAULT_ALLOCATOR), under({})] };
}

/** One after another, and the sides in turn, so that no start shares its cores and a busy spell slows both. */
async function startAll(sides: readonly Side[], path: string, inputs: HostTensors): Promise<Started[]> {
  const started: Started[] = [];
  for (const turn of sides[0].starts.keys()) {
    for (const side of sides) {
      const worker = side.starts[turn]();
      const runner = await worker.load({ path, inputs }).catch((cause: Error) => {
        if (cause instanceof WorkerEnded) throw cause;
        throw new Error(`${side.name} refuses it: ${cause.message.replace(/^\S+\.ts: (\w*Error: )?/, '')}`);
      });
      started.push({ side, worker, runner });
    }
  }
  return started;
}

async function figuresOf(started: readonly Started[], steady: readonly number[]): Promise<Figures> {
  const usages = await Promise.all(started.map(({ worker }) => worker.ask<Usage>('usage')));
  return {
    description: await started[0].worker.ask('describe'),
    steadyMilliseconds: Math.min(...steady),
    firstMilliseconds: Math.min(...usages.map(({ loadMilliseconds }) => loadMilliseconds)),
    peakBytes: Math.min(...usages.map(({ peakBytes }) => peakBytes)),
  };
}

/** The first side is ours. */
export async function measureModel(
  file: ModelFile,
  sides: readonly Side[],
  size: Size | undefined,
  rounds: number,
): Promise<Timed | Untimed> {
  const { name, path } = file;
  try {
    const facts = inspectOnnx(readFileSync(path));
    const inputs = inputsFor(file, facts.inputs, size);
    const started = await startAll(sides, path, inputs);
    if (sides.length > 1) {
      const [ours, theirs] = [await started[0].runner.results(), await started[1].runner.results()];
      const difference = modelDisagreement(ours, theirs, Object.keys(facts.operators));
      if (difference) return { name, reason: `the results disagree: ${difference}`, isFailure: true };
    }
    const runners = started.map(({ runner }) => runner);
    const steady = await race(runners, rounds, TURN_MS);
    const figures = sides.map((side) => {
      const isOwn = (_: unknown, index: number): boolean => started[index].side === side;
      return figuresOf(started.filter(isOwn), steady.filter(isOwn));
    });
    return {
      name,
      shapes: Object.values(inputs).map(({ shape }) => shape),
      figures: await Promise.all(figures),
    };
  } catch (error) {
    return {
      name,
      reason: (error as Error).message.replace(/[\s\p{Cc}]+/gu, ' ').trim(),
      isFailure: error instanceof WorkerEnded,
    };
  } finally {
    Worker.stopAll();
  }
}
