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

/** Times every contender in every layout that it has, once its results agree with the first contender's. */
export async function measure(
  subject: Case,
  contenders: readonly Contender[],
  dtype: DType,
  rounds: number,
): Promise<Measurement> {
  const job = jobFor(subject.layer, subject.pass, dtype);
  const entrants: { contender: string; layout: Layout; runner: Runner }[] = [];
  let first: HostTensors = {};
  try {
    for (const layout of LAYOUTS) {
      const inputs = inLayout(layout, job.inputs);
      let expected = inLayout(layout, first);
      for (const { name, prepare } of contenders) {
        const runner = await prepare({ ...job, layout, inputs });
        if (!runner) continue;
        entrants.push({ contender: name, layout, runner });
        const results = await runner.results();
        if (entrants.length === 1) first = expected = results;
        const difference = results !== expected && disagreement(results, expected);
        if (difference)
          throw new Error(`${name} ${layout} disagrees with ${entrants[0].contender} NCHW: ${difference}`);
      }
    }
    const medians = await race(
      entrants.map(({ runner }) => runner),
      rounds,
    );
    const timings = entrants.map(({ contender, layout }, i) => ({
      contender,
      layout,
      milliseconds: medians[i],
    }));
    return { ...subject, work: workOf(job, first), timings };
  } finally {
    for (const { runner } of entrants) await runner.dispose();
  }
}
