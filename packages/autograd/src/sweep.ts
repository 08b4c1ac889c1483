/** Enqueues a planned pull: each step's backward call, from the results to the inputs. */
import type { Device, Tensor } from '@visionops/core';
import { asCaller } from '@visionops/core/operator';
import { lowered, map, type View as Operand } from '@visionops/core/primitives';
import { type Call, listOf, overwrite, type Request, runCall } from '@visionops/core/recording';
import { type Graph, release, releaseOthers, type Step, type Variable, type View } from './graph.js';
import type { Plan } from './plan.js';

/** Where each variable's gradient is summed, and whether that holds anything yet. */
type Sums = Map<Variable, Required<Request>>;

/** Its result can be added to a target. */
const identityOp = /* @__PURE__ */ lowered({
  name: 'pull',
  inputs: { x: 'required' },
  options: {},
  lower: ({ x }: { x: Operand }) => ({ y: map(x) }),
});

/** The wanted gradients by path. Run it in a scope, which frees the rest if a call fails. */
export function sweep(graph: Graph, plan: Plan): Record<string, Tensor> {
  const { device } = graph;
  const { wanted, steps, needed } = plan;
  releaseOthers(graph.steps, steps);
  const sums: Sums = new Map();
  for (const { input, target, accumulate } of wanted)
    if (target) sums.set(input.variable, { target, accumulate });
  seed(device, plan, sums);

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
      if (target) overwrite(target);
      return [name, target ?? device.zeros(input.shape, input.dtype)];
    }),
  );
}

/** Starts the results' sums. A dy serves as one where nothing will be added to it, and is copied elsewhere. */
function seed(device: Device, { seeds, wanted, steps, needed }: Plan, sums: Sums): void {
  const inputs = [...wanted.map(({ input }) => input), ...steps.flatMap((step) => [...step.inputs.values()])];
  for (const { result, dy: given } of seeds) {
    const { variable, shape, dtype } = result;
    if (!needed.has(variable)) continue;
    const dy = typeof given === 'number' ? device.tensor([given], shape, dtype) : given.reshape(shape);
    const others = seeds.map((other) => other.result).filter((other) => other !== result);
    const isWhole = ![...inputs, ...others].some((view) => view.variable === variable);
    const sum = sums.get(variable);
    const target = sum?.target ?? (isWhole ? dy : device.zeros(shape, dtype));
    if (sum?.accumulate) {
      const requests = { y: { target: target.reshape(shape), accumulate: true } };
      runCall(device, { operator: identityOp, inputs: { x: dy }, settings: {}, requests });
    } else if (target !== dy) overwrite(target, dy);
    sums.set(variable, { target, accumulate: true });
  }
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
