/** Operators that have no kernel of their own. */
import type { Each, Resolved, Signature } from '../operator/definition.js';
import { flattenLists, groupLists } from '../operator/inputs.js';
import type { TensorSpec } from '../values/shape.js';
import { type View, viewOf } from './graph.js';
import { schedule } from './schedule.js';

type Named<T> = Readonly<Record<string, T>>;

/** What `lowered` takes. `Inputs` and `Outputs` map names to a `View`, a list of them, or `View | number`. */
export interface Lowering<Inputs, Outputs, Settings>
  extends Pick<Signature<Inputs, Outputs, unknown, unknown, Settings>, 'name' | 'inputs' | 'options'> {
  /**
   * Checks a call, and builds its results from primitives. It runs once for each set of shapes and options,
   * and also for `inferShape`, where an unknown size is NaN.
   */
  lower(inputs: Inputs, settings: Settings): Outputs;
}

/** An operator that is made of primitives. It runs on every backend that has them, and `vjp` derives its gradient. */
export interface LoweredOperator<Inputs, Outputs, Options> extends Signature<Inputs, Outputs, Options> {
  /** From views by the names that kernels see, to more. */
  build(inputs: Named<View>, settings: unknown): Record<string, View>;
}

/** Views of a call's own tensors. */
export function sourcesOf(specs: Named<TensorSpec>): Record<string, View> {
  return Object.fromEntries(
    Object.entries(specs).map(([name, { shape, dtype }]) => [name, viewOf({ name, shape, dtype })]),
  );
}

/** A call whose results are these views. */
export function resolvedAs<Outputs>(results: Named<View>): Resolved<Outputs, never> {
  return {
    outputs: groupLists<Each<Outputs, TensorSpec>>(results),
    params: undefined as never,
    lowering: (specs, planner, backend) => schedule(results, specs, planner, backend),
  };
}

/** Defines an operator, for `call` and `inferShape`, by how it is made of primitives. */
export function lowered<Inputs, Outputs, Options, Settings>(
  definition: Lowering<Inputs, Outputs, Settings>,
): LoweredOperator<Inputs, Outputs, Options> {
  const { name, inputs, options, lower } = definition;
  const roles: Named<string> = inputs;
  const build = (views: Named<View>, settings: unknown): Record<string, View> => {
    const given = groupLists<Record<string, unknown>>(views);
    for (const input in roles)
      if (roles[input] === 'operand') given[input] ??= (settings as Named<number>)[input];
    return flattenLists(lower(given as Inputs, settings as Settings) as Named<View>);
  };
  return {
    id: name,
    name,
    inputs,
    options,
    build,
    resolve: (specs, settings) =>
      resolvedAs(build(sourcesOf(flattenLists(specs as Named<TensorSpec>)), settings)),
  };
}
