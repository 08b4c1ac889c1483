/** Times one model, with each side in processes of its own. */
import { readFileSync } from 'node:fs';
import { inspectOnnx } from '@visionops/onnx';
import type { Runner } from '../contenders/contender.js';
import { Worker, WorkerEnded } from '../contenders/worker.js';
import { race } from '../timing.js';
import { modelDisagreement } from './agreement.js';
import { inputsFor, type ModelFile, type Size } from './folder.js';
import type { ModelRequest, Usage } from './opened.js';
import { Page } from './page.js';
import type { ModelHost, Side } from './sides.js';

/** A model's call is longer than a layer's, and a turn should hold several. */
const TURN_MS = 100;
/** Of a peer's refusal, in characters. They go on to list every node. */
const LONGEST_REASON = 160;

export interface Figures {
  readonly side: string;
  readonly description: string;
  readonly steadyMilliseconds: number;
  readonly firstMilliseconds: number;
  readonly peakBytes?: number | undefined;
  readonly fetchedBytes?: number | undefined;
}

export interface Timed {
  readonly name: string;
  readonly shapes: readonly (readonly number[])[];
  /** Ours, and then those of the peers that run it. */
  readonly figures: readonly Figures[];
  /** Why the other peers do not. */
  readonly absences: readonly string[];
}

export interface Untimed {
  readonly name: string;
  readonly reason: string;
  /** No peer agrees with us, or a side has crashed, which fails the run. A refusal does not. */
  readonly isFailure: boolean;
}

interface Started {
  readonly side: Side;
  readonly host: ModelHost;
  readonly runner: Runner;
}

function inOneLine({ message }: Error): string {
  return message.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}

/** Without the worker's name, and without the places in OpenVINO's source that passed it on. */
function causeOf(refusal: Error): string {
  const cause = inOneLine(refusal).replace(/^\S+\.(ts|py): (\w*Error: )?/, '');
  const operators = /No conversion rule found for operations: ([\w.:-]+(, [\w.:-]+)*)/.exec(cause);
  return operators
    ? `it has no ${operators[1]}`
    : cause.replace(/(Exception from|Check '.*?' failed at) \S+ /g, '');
}

/**
 * One after another, and the sides in turn, so that no start shares its cores and a busy spell slows all.
 * A peer that refuses the model is left out, with its reason in `absences`.
 */
async function startAll(
  sides: readonly Side[],
  request: ModelRequest,
  absences: Map<Side, string>,
): Promise<Started[]> {
  const started: Started[] = [];
  for (const turn of sides[0].starts.keys()) {
    for (const side of sides.filter((each) => !absences.has(each))) {
      const host = side.starts[turn]();
      try {
        started.push({ side, host, runner: await host.load(request) });
      } catch (error) {
        if (error instanceof WorkerEnded) throw error;
        if (side === sides[0]) throw new Error(`visionops refuses it: ${causeOf(error as Error)}`);
        absences.set(side, `${side.name} refuses it: ${causeOf(error as Error).slice(0, LONGEST_REASON)}`);
      }
    }
  }
  return started;
}

/** How the results of each peer differ from ours, for those whose results do. */
async function differences(
  [ours, ...others]: readonly Started[],
  operators: readonly string[],
): Promise<Map<Side, string>> {
  const found = new Map<Side, string>();
  const peers = new Map(
    others.filter(({ side }) => side !== ours.side).map(({ side, runner }) => [side, runner]),
  );
  const results = peers.size > 0 ? await ours.runner.results() : {};
  for (const [side, runner] of peers) {
    const difference = modelDisagreement(results, await runner.results(), operators);
    if (difference) found.set(side, `${side.name} has other results: ${difference}`);
  }
  return found;
}

async function figuresOf(started: readonly Started[], steady: readonly number[]): Promise<Figures> {
  const usages = await Promise.all(started.map(({ host }) => host.ask<Usage>('usage')));
  const least = (key: keyof Usage): number | undefined =>
    key in usages[0] ? Math.min(...usages.map((usage) => usage[key] as number)) : undefined;
  return {
    side: started[0].side.name,
    description: await started[0].host.ask('describe'),
    steadyMilliseconds: Math.min(...steady),
    firstMilliseconds: least('loadMilliseconds') as number,
    peakBytes: least('peakBytes'),
    fetchedBytes: least('fetchedBytes'),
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
    const absences = new Map<Side, string>();
    const request = { path, externalFiles: facts.externalFiles, inputs, outputs: Object.keys(facts.outputs) };
    const loaded = await startAll(sides, request, absences);
    const differing = await differences(loaded, Object.keys(facts.operators));
    const present = sides.filter((side) => !absences.has(side) && !differing.has(side));
    // Where another peer agrees with us, the one that does not is taken to be wrong.
    if (differing.size > 0 && present.length === 1)
      return { name, reason: [...differing.values()].join('; '), isFailure: true };
    const started = loaded.filter(({ side }) => present.includes(side));
    const runners = started.map(({ runner }) => runner);
    const steady = await race(runners, rounds, TURN_MS);
    const figures = present.map((side) => {
      const isOwn = (_: unknown, index: number): boolean => started[index].side === side;
      return figuresOf(started.filter(isOwn), steady.filter(isOwn));
    });
    return {
      name,
      shapes: Object.values(inputs).map(({ shape }) => shape),
      figures: await Promise.all(figures),
      absences: [...absences.values(), ...differing.values()],
    };
  } catch (error) {
    return {
      name,
      reason: inOneLine(error as Error),
      isFailure: error instanceof WorkerEnded,
    };
  } finally {
    Worker.stopAll();
    await Page.closeAll();
  }
}
