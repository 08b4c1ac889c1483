import type { DType, Layout } from '@visionops/core';
import { disagreement } from './agreement.js';
import { activationNames } from './contenders/calls.js';
import type { Contender, Job, Pass, Runner } from './contenders/contender.js';
import { type HostTensors, inLayout } from './host-tensor.js';
import { makeInputs } from './layers/inputs.js';
import { forwardFlops, type Layer } from './layers/layer.js';
import type { SelectedLayer } from './layers/sets.js';
import { sum } from './statistics.js';
import { race } from './timing.js';

export const LAYOUTS: readonly Layout[] = ['NCHW', 'NHWC'];

export interface Case extends SelectedLayer {
  readonly pass: Pass;
}

export interface Timing {
  readonly contender: string;
  readonly layout: Layout;
  /** The median of one call. */
  readonly milliseconds: number;
}

export interface Measurement extends Case {
  readonly work: { readonly flops: number } | { readonly bytes: number };
  readonly timings: readonly Timing[];
}

export function casesOf(layers: readonly SelectedLayer[], passes: readonly Pass[]): Case[] {
  return passes.flatMap((pass) => layers.map((selected) => ({ ...selected, pass })));
}

export function nameOf({ layer, pass }: Case): string {
  return `${layer.name} ${pass}`;
}

export function jobFor(layer: Layer, pass: Pass, dtype: DType = 'float32'): Job {
  return { layer, pass, dtype, layout: 'NCHW', inputs: makeInputs(layer, pass, dtype) };
}

/** A convolution's gradients of x and of the weight are a product each; the other operators read each input and write each result once. */
function workOf(job: Job, results: HostTensors): Measurement['work'] {
  const { layer, pass, inputs } = job;
  if ('weight' in layer)
    return { flops: forwardFlops(layer) * (pass === 'backward' && !layer.isFirst ? 2 : 1) };
  const moved = [...activationNames(job).map((name) => inputs[name]), ...Object.values(results)];
  const argmaxBytes = layer.op === 'roiPool' && pass === 'backward' ? inputs.dy.data.length * 4 : 0;
  return { bytes: sum(moved.map(({ data }) => data.byteLength)) + argmaxBytes };
}

/** A contender in one layout. */
export interface Entry extends Omit<Timing, 'milliseconds'> {
  /** Gets the first entry's results, and gives nothing if it cannot take part. */
  prepare(first: HostTensors): Runner | undefined | Promise<Runner | undefined>;
  /** Whether it is timed only for comparison, and has other results. */
  readonly isYardstick?: boolean;
}

/** Times the entries, once their results agree with those of the first, which is in NCHW. */
export async function compete(
  entries: readonly Entry[],
  rounds: number,
  turn?: number,
): Promise<{ results: HostTensors; timings: Timing[] }> {
  const entrants: (Entry & { runner: Runner })[] = [];
  const expected: Partial<Record<Layout, HostTensors>> = {};
  let first: HostTensors = {};
  try {
    for (const entry of entries) {
      const { contender, layout, prepare, isYardstick } = entry;
      const runner = await prepare(first);
      if (!runner) continue;
      entrants.push({ ...entry, runner });
      if (entrants.length === 1) first = await runner.results();
      if (entrants.length === 1 || isYardstick) continue;
      expected[layout] ??= inLayout(layout, first);
      const difference = disagreement(await runner.results(), expected[layout]);
      if (difference)
        throw new Error(`${contender} ${layout} disagrees with ${entrants[0].contender} NCHW: ${difference}`);
    }
    const medians = await race(
      entrants.map(({ runner }) => runner),
      rounds,
      turn,
    );
    const timings = entrants.map(({ contender, layout }, i) => ({
      contender,
      layout,
      milliseconds: medians[i],
    }));
    return { results: first, timings };
  } finally {
    for (const { runner } of entrants) await runner.dispose();
  }
}

/** Times every contender in every layout that it has. */
export async function measure(
  subject: Case,
  contenders: readonly Contender[],
  dtype: DType,
  rounds: number,
  turn?: number,
): Promise<Measurement> {
  const job = jobFor(subject.layer, subject.pass, dtype);
  const entries = LAYOUTS.flatMap((layout) => {
    const inputs = inLayout(layout, job.inputs);
    return contenders.map(({ name, prepare, differsOn }) => ({
      contender: name,
      layout,
      prepare: () => prepare({ ...job, layout, inputs }),
      isYardstick: differsOn?.(job.layer) ?? false,
    }));
  });
  const { results, timings } = await compete(entries, rounds, turn);
  return { ...subject, work: workOf(job, results), timings };
}
