/** An operator with a kernel of its own, as a node among primitives. */
import type { AnyOperator } from '../operator/definition.js';
import { flattenLists, groupLists } from '../operator/inputs.js';
import type { TensorSpec } from '../values/shape.js';
import { contiguous } from './copy.js';
import { emit, isWhole, type Primitive, type View } from './graph.js';

export interface Invocation {
  readonly operator: AnyOperator;
  readonly settings: unknown;
}

/** The results of an operator for parsed options. Of a `backward` one, only those that are used are computed. */
export function invoke(
  invocation: Invocation,
  given: Readonly<Record<string, View>>,
  backward = false,
): Record<string, View> {
  const { operator, settings } = invocation;
  const inputs: Record<string, View> = {};
  for (const [name, view] of Object.entries(given)) inputs[name] = isWhole(view) ? view : contiguous(view);
  const { outputs, params, kernelId = operator.id } = operator.resolve(groupLists(inputs), settings);
  const kernel: Primitive<Invocation> = {
    id: kernelId,
    paramsOf: () => params,
    reference: operator.reference,
    dense: true,
    selective: backward,
  };
  return emit(kernel, invocation, inputs, flattenLists<TensorSpec>(outputs));
}
