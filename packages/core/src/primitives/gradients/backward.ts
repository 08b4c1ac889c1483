/** The backward operator of one that is made of primitives. It reads the forward's inputs, and recomputes the rest. */
import type { AnyOperator, GradientRule } from '../../operator/definition.js';
import { flattenLists, listOf } from '../../operator/inputs.js';
import { PlanCache } from '../../operator/plan-cache.js';
import type { Call } from '../../operator/request.js';
import type { TensorSpec } from '../../values/shape.js';
import { nodesBehind, type View } from '../graph.js';
import { type LoweredOperator, resolvedAs, sourcesOf } from '../lowered.js';
import { isFloat, pullBack } from './reverse.js';
import { ofPrimitive, type Rule, type Share } from './rules.js';
import { unfused } from './unfused.js';

type Named<T> = Readonly<Record<string, T>>;
type Build = LoweredOperator<unknown, unknown, unknown>['build'];

/** The gradients of the float inputs. Those of the results are among `given`, as `dy` for a result `y`. */
export function gradientsOf(
  build: Build,
  inputs: Named<View>,
  settings: unknown,
  given: (name: string, result: View) => View | undefined,
  rule: Rule<never>,
): Record<string, View> {
  const seeds = Object.entries(build(inputs, settings)).flatMap(([name, result]): Share[] => {
    const dy = isFloat(result) && given(`d${name}`, result);
    return dy ? [[result, dy]] : [];
  });
  const names = Object.keys(inputs).filter((name) => isFloat(inputs[name]));
  const gradients = pullBack(
    names.map((name) => inputs[name]),
    seeds,
    rule,
  );
  return Object.fromEntries(names.map((name, i) => [name, gradients[i]]));
}

/** The settings under which rules are cached. */
interface Differentiated {
  readonly settings: unknown;
  readonly varying: readonly string[];
}

function deriveRule({ operator, inputs: tensors, settings: key }: Call): GradientRule<unknown, unknown> {
  const { settings, varying } = key as Differentiated;
  const build = 'build' in operator ? (operator.build as Build) : unfused(operator as AnyOperator);
  const inputs = sourcesOf(tensors);
  const roles: Record<string, 'optional'> = {};
  const gradients = gradientsOf(
    build,
    inputs,
    settings,
    (name, result) => {
      roles[listOf(name)] = 'optional';
      return sourcesOf({ [name]: result })[name];
    },
    ofPrimitive,
  );
  const wanted = varying.map((name) => gradients[name]);
  const read = [...nodesBehind(wanted).flatMap((node) => Object.values(node.inputs)), ...wanted];
  const saved = read
    .filter(({ source }) => !source.node && source.name in inputs)
    .map(({ source }) => source.name);

  const backward: Omit<AnyOperator, 'reference'> = {
    id: `${operator.id} backward`,
    name: operator.name,
    inputs: roles,
    options: {},
    resolve(specs) {
      const given = sourcesOf(flattenLists<TensorSpec>(specs));
      return resolvedAs(gradientsOf(build, inputs, settings, (name) => given[name], ofPrimitive));
    },
  };
  // The rule is for this one call's options, so its plans need not be told apart by them.
  return { backward, of: Object.keys(gradients).map(listOf), saves: () => saved, settings: () => 0 };
}

const rules = /* @__PURE__ */ new PlanCache(deriveRule);

/**
 * The gradient rule of a call whose operator has no backward kernel for it, or else nothing. It saves only the
 * inputs that the gradients of the `varying` ones read.
 */
export function derivedGradient(
  call: Call,
  varying: readonly string[],
): GradientRule<unknown, unknown> | undefined {
  const { operator, inputs, settings } = call;
  if (!('build' in operator || operator.gradient?.unfuse?.(settings))) return undefined;
  return rules.get({ operator, inputs, settings: { settings, varying } });
}
