/** Works out which gradients a pull needs, and makes every check before any of them is enqueued. */
import { OpError, type Tensor } from '@visionops/core';
import {
  elementCount,
  expectDType,
  expectShape,
  FLOAT_DTYPES,
  formatShape,
  refuseOption,
  type TensorSpec,
} from '@visionops/core/operator';
import { bufferOf } from '@visionops/core/plugin';
import {
  branchOf,
  expectTensor,
  flattenTree,
  isBranch,
  joinPath,
  listOf,
  mapTree,
  parseWant,
  type Request,
  refuse,
  versionOf,
} from '@visionops/core/recording';
import { type Graph, type Paths, type Step, upstreamOf, type Variable, type View } from './graph.js';

/** A result whose gradient is given. */
export interface Seed {
  readonly name: string;
  readonly result: View;
  readonly dy: Tensor | number;
}

/** An input whose gradient is asked for. */
export interface Wanted extends Request {
  readonly name: string;
  readonly input: View;
}

export interface Plan {
  readonly seeds: readonly Seed[];
  readonly wanted: readonly Wanted[];
  /** The form of what `pull` returns. */
  readonly paths: Paths;
  /** The steps between a wanted input and a seed, in the order of the calls. */
  readonly steps: readonly Step[];
  /** Each variable that needs a gradient, with a wanted input that it depends on. */
  readonly needed: ReadonlyMap<Variable, string>;
}

export function planPull(graph: Graph, dy: unknown, want: unknown): Plan {
  const seeds = parseSeeds(graph, dy);
  const { wanted, paths } = parseWanted(graph, want);
  const { variables: reachesResult } = upstreamOf(graph.results.values(), graph.steps);
  for (const request of wanted) checkWanted(graph, request, reachesResult);
  const seeded = seeds.map(({ result }) => result);
  const { steps: upstream, variables: reachesValue } = upstreamOf(seeded, graph.steps);

  const needed = new Map(wanted.map(({ name, input }) => [input.variable, name]));
  const steps: Step[] = [];
  for (const step of upstream) {
    const source = [...step.inputs.values()].find(({ variable }) => needed.has(variable));
    if (!source) continue;
    for (const { variable } of step.results.values())
      needed.set(variable, needed.get(source.variable) as string);
    checkRule(step, needed, reachesValue);
    checkSaved(step);
    steps.push(step);
  }
  checkAliases(seeds, wanted, steps);
  return { seeds, wanted, paths, steps, needed };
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

function parseSeeds(graph: Graph, given: unknown): Seed[] {
  const { results } = graph;
  const names = [...results.keys()].join(', ');
  const leaves = results.has('')
    ? [['', given] as const]
    : [...flattenTree('dy', given)].filter(([, dy]) => dy !== undefined);
  if (!results.has('') && !(isBranch(given) && leaves.length > 0))
    refuse('INVALID_ARGUMENT', 'dy', `nested as fn's result is, with a gradient for some of ${names}`, given);
  return leaves.map(([path, dy]) => {
    const name = joinPath('dy', path);
    const result = results.get(path);
    if (!result) throw new OpError('INVALID_ARGUMENT', `${name} is no result of fn, which has ${names}`);
    expectDType(`the result for ${name}`, result, FLOAT_DTYPES);
    if (typeof dy !== 'number') expectLike(graph, name, dy, result);
    else if (elementCount(result.shape) !== 1) {
      const expected = `a tensor of ${formatShape(result.shape)}, since a number does only for a result of one element`;
      refuse('INVALID_ARGUMENT', name, expected, dy);
    }
    return { name, result, dy };
  });
}

function parseWanted(graph: Graph, want: unknown): Pick<Plan, 'wanted' | 'paths'> {
  const wanted: Wanted[] = [];
  const one = (name: string, request: unknown): string => {
    wanted.push({ name, input: graph.inputs.get(name) as View, ...parseWant({ [name]: request })[name] });
    return name;
  };
  const all = (paths: Paths): Paths => mapTree('inputs', paths, (name) => one(name, 'new')) as Paths;
  const some = (paths: Paths, request: unknown, label: string): Paths => {
    if (typeof paths === 'string') return one(paths, request);
    if (typeof request === 'string' && request.toLowerCase() === 'new') return all(paths);
    if (!isBranch(request) || (Array.isArray(request) && !Array.isArray(paths)))
      return refuseOption(label, "an object such as { x: 'new' }", request);
    const asked = Object.entries(request).filter(([, member]) => member !== undefined);
    const members = asked.map(([key, member]): [string, Paths] => {
      // An array's length is its own too.
      if (Object.prototype.propertyIsEnumerable.call(paths, key))
        return [key, some(paths[key], member, `${label}.${key}`)];
      const known = Object.keys(paths).join(', ');
      throw new OpError('INVALID_OPTION', `${label}.${key} is no input of fn, which has ${known}`);
    });
    return branchOf(paths, members) as Paths;
  };
  return { wanted, paths: want === undefined ? all(graph.paths) : some(graph.paths, want, 'want') };
}

function checkWanted(
  graph: Graph,
  { name, input, target }: Wanted,
  reachesResult: ReadonlySet<Variable>,
): void {
  if (target) expectLike(graph, `the target of want.${name}`, target, input);
  // Zeros would be right, but never what was meant.
  if (graph.captured.has(name) && !reachesResult.has(input.variable)) {
    const mistake = `fn took ${name} from its closure, where it is a constant`;
    throw new OpError('INVALID_ARGUMENT', `${mistake}; use the ${name} in fn's argument`);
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

function checkAliases(seeds: readonly Seed[], wanted: readonly Wanted[], steps: readonly Step[]): void {
  const users = new Map<unknown, string>();
  for (const { name, dy } of seeds) if (typeof dy !== 'number') users.set(bufferOf(dy), name);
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
