/** Enqueues a planned pull: each step's backward call, from the value to the inputs. */
import type { Device, Tensor } from '@visionops/core';
import { asCaller } from '@visionops/core/operator';
import { type Call, listOf, overwrite, type Request, runCall } from '@visionops/core/recording';
import { type Graph, release, releaseOthers, type Step, type Variable, type View } from './graph.js';
import type { Plan } from './plan.js';

/** Where each variable's gradient is summed, and whether that holds anything yet. */
type Sums = Map<Variable, Required<Request>>;

/** The wanted gradients by name. Run it in a scope, which frees the rest if a call fails. */
export function sweep(graph: Graph, { dy, wanted, steps, needed }: Plan): Record<string, Tensor> {
  const { device, value } = graph;
  releaseOthers(graph.steps, steps);
  const sums: Sums = new Map();
  for (const { input, target, accumulate } of wanted)
    if (target) sums.set(input.variable, { target, accumulate });
  // With no step, the value is an input or needs no gradient. Nothing is ever added to dy.
  if (steps.length > 0) sums.set(value.variable, { target: dy.reshape(dy.shape), accumulate: true });

  for (const step of steps.toReversed()) {
    const inputs = [...step.inputs].filter(([, { variable }]) => needed.has(variable));
    device.scope(() => stepBack(device, step, inputs, sums));
    for (const { variable } of step.results.values()) sums.get(variable)?.target.dispose();
    release([step]);
  }

  return Object.fromEntries(
    wanted.map(({ name, input, target }) => {
      const sum = sums.get(input.variable);
      if (sum?.accumulate) return [name, target ?? sum.target.reshape(input.shape)];
      const gradient = target ?? device.zeros(input.shape, input.dtype);
      if (input.variable === value.variable) overwrite(gradient, dy);
      else if (target) overwrite(gradient);
      return [name, gradient];
    }),
  );
}

/** Adds one step's share to the sums of `inputs`, and returns the tensors that hold them. */
function stepBack(device: Device, step: Step, inputs: [string, View][], sums: Sums): Tensor[] {
  const { backward } = step.operator.gradient as NonNullable<Call['operator']['gradient']>;
  const tensors: Record<string, Tensor> = {};
  for (const [name, { variable, shape, dtype }] of step.results) {
    const sum = sums.get(variable);
    if (sum) tensors[`d${name}`] = sum.target.reshape(shape);
    else if (['required', 'list'].includes(backward.inputs[`d${listOf(name)}`]))
      tensors[`d${name}`] = device.zeros(shape, dtype);
  }
  for (const [name, { tensor }] of step.saved) tensors[name] = tensor;

  const kept: Tensor[] = [];
  for (const round of withoutRepeats(inputs)) {
    const requests: Record<string, Request> = {};
    for (const [name, { variable, shape }] of round) {
      const sum = sums.get(variable);
      requests[name] = sum ? { ...sum, target: sum.target.reshape(shape) } : { accumulate: false };
    }
    const call = { operator: backward, inputs: tensors, settings: step.settings, requests };
    const results = asCaller(backward.name, () => runCall(device, call));
    for (const [name, { variable }] of round) {
      const target = sums.get(variable)?.target ?? results[name];
      sums.set(variable, { target, accumulate: true });
      kept.push(target);
    }
  }
  return kept;
}

/** One call cannot add to a sum twice, so a variable that fills several inputs takes a call for each. */
function withoutRepeats(inputs: [string, View][]): [string, View][][] {
  const rounds: [string, View][][] = [];
  const uses = new Map<Variable, number>();
  for (const [name, view] of inputs) {
    const round = uses.get(view.variable) ?? 0;
    uses.set(view.variable, round + 1);
    rounds[round] = [...(rounds[round] ?? []), [name, view]];
  }
  return rounds;
}
