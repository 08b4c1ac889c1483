/** Works out which gradients a pull needs, and makes every check before any of them is enqueued. */
import { OpError, type Tensor } from '@visionops/core';
import { expectDType, expectShape, type TensorSpec } from '@visionops/core/operator';
import { bufferOf } from '@visionops/core/plugin';
import { expectTensor, listOf, parseWant, type Request, versionOf } from '@visionops/core/recording';
import { type Graph, type Step, upstreamOf, type Variable, type View } from './graph.js';

/** An input whose gradient is asked for. */
export interface Wanted extends Request {
  readonly name: string;
  readonly input: View;
}

export interface Plan {
  readonly dy: Tensor;
  readonly wanted: readonly Wanted[];
  /** The steps between a wanted input and the value, in the order of the calls. */
  readonly steps: readonly Step[];
  /** Each variable that needs a gradient, with a wanted input that it depends on. */
  readonly needed: ReadonlyMap<Variable, string>;
}

export function planPull(graph: Graph, dy: unknown, want: unknown): Plan {
  expectLike(graph, 'dy', dy, graph.value);
  const wanted = parseWanted(graph, want);
  const { variables: reachesValue } = upstreamOf(graph.value, graph.steps);
  for (const request of wanted) checkWanted(graph, request, reachesValue);

  const needed = new Map(wanted.map(({ name, input }) => [input.variable, name]));
  const steps: Step[] = [];
  for (const step of graph.steps) {
    const source = [...step.inputs.values()].find(({ variable }) => needed.has(variable));
    if (!source) continue;
    for (const { variable } of step.results.values())
      needed.set(variable, needed.get(source.variable) as string);
    checkRule(step, needed, reachesValue);
    checkSaved(step);
    steps.push(step);
  }
  checkAliases(dy, wanted, steps);
  return { dy, wanted, steps, needed };
}

function expectLike(
  { device }: Graph,
  name: string,
  value: unknown,
  spec: TensorSpec,
): asserts value is Tensor {
  expectTensor(name, value, device);
  expectDType(name, value, [spec.dtype]);
  expectShape(name, value, spec.shape);
}

function parseWanted({ inputs }: Graph, want: unknown): Wanted[] {
  if (want === undefined) return [...inputs].map(([name, input]) => ({ name, input, accumulate: false }));
  return Object.entries(parseWant(want)).map(([name, request]) => {
    const input = inputs.get(name);
    if (input) return { name, input, ...request };
    throw new OpError(
      'INVALID_OPTION',
      `want.${name} is no input of fn, which has ${[...inputs.keys()].join(', ')}`,
    );
  });
}

function checkWanted(graph: Graph, wanted: Wanted, reachesValue: ReadonlySet<Variable>): void {
  const { name, input, target, accumulate } = wanted;
  if (target) expectLike(graph, `the target of want.${name}`, target, input);
  // Zeros would be right, but never what was meant.
  if (graph.captured.has(name) && !reachesValue.has(input.variable)) {
    const mistake = `fn took ${name} from its closure, where it is a constant`;
    throw new OpError('INVALID_ARGUMENT', `${mistake}; use the ${name} in fn's argument`);
  }
  // Only kernels add, and here no operator lies between the two.
  if (accumulate && input.variable === graph.value.variable) {
    const why = `fn returned ${name} itself, so its gradient is dy`;
    throw new OpError(
      'INVALID_OPTION',
      `want.${name} must be 'new' or { write }: ${why}, which no kernel adds`,
    );
  }
}

function checkRule(step: Step, needed: Plan['needed'], reachesValue: ReadonlySet<Variable>): void {
  const { name: operator, gradient } = step.operator;
  const underived = [...step.results].find(
    ([name, { variable }]) => reachesValue.has(variable) && !gradient?.backward.inputs[`d${listOf(name)}`],
  );
  for (const [name, { variable }] of step.inputs) {
    const input = needed.get(variable);
    if (input === undefined || (gradient?.of.includes(listOf(name)) && !underived)) continue;
    const part = underived ? `of its result ${underived[0]}` : `for its ${name}`;
    const fault = `${input} reaches the value through ${operator}, which has no gradient ${part}`;
    throw new OpError('INVALID_OPTION', `${fault}; leave ${input} out of want or of the inputs`);
  }
}

function checkSaved({ operator, results, saved }: Step): void {
  for (const [name, role] of Object.entries(operator.gradient?.backward.inputs ?? {})) {
    if (role !== 'required' || saved.has(name) || [...results.keys()].some((y) => name === `d${y}`)) continue;
    throw new OpError(
      'INVALID_ARGUMENT',
      `${operator.name}'s gradient rule does not save ${name}, which it needs`,
    );
  }
  for (const [name, { tensor, version }] of saved) {
    const label = `the ${name} that ${operator.name} saved`;
    expectTensor(label, tensor);
    if (versionOf(tensor) === version) continue;
    throw new OpError('INVALID_ARGUMENT', `${label} has been written to since; write to it after pull`);
  }
}

function checkAliases(dy: Tensor, wanted: readonly Wanted[], steps: readonly Step[]): void {
  const users = new Map([[bufferOf(dy), 'dy']]);
  for (const { operator, saved } of steps) {
    for (const [name, { tensor }] of saved)
      users.set(bufferOf(tensor), `the ${name} that ${operator.name} saved`);
  }
  for (const { name, target } of wanted) {
    if (!target) continue;
    const label = `the target of want.${name}`;
    const buffer = bufferOf(target);
    if (users.has(buffer)) throw new OpError('ALIASED', `${label} shares storage with ${users.get(buffer)}`);
    users.set(buffer, label);
  }
}
