import { checkDType, type DType } from '../values/dtype.js';
import { asCaller, refuse } from '../values/errors.js';
import { checkSize, isSize, type TensorSpec } from '../values/shape.js';
import { type AnyOperator, type Each, namesOf, type Signature } from './definition.js';
import { flattenLists, groupLists, takeInput } from './inputs.js';
import { checkKeys, parseOptions } from './options.js';

/** A tensor's shape and dtype, where `null` (or -1, in an input) is a size that is not known yet. */
export interface Spec {
  readonly shape: readonly (number | null)[];
  readonly dtype: DType;
}

function parseSpec(name: string, value: unknown): TensorSpec {
  const { shape, dtype } = Object(value) as Partial<Spec>;
  if (!Array.isArray(shape)) return refuse('INVALID_ARGUMENT', name, '{ shape, dtype }', value);
  const sizes = Array.from(shape, (size) => {
    if (size === null || size === -1) return Number.NaN;
    return isSize(size) ? size : refuse('SHAPE_MISMATCH', `${name}.shape`, 'sizes, null or -1', shape);
  });
  checkSize(name, sizes);
  return { shape: sizes, dtype: checkDType(`${name}.dtype`, dtype) };
}

function infer(
  operator: AnyOperator,
  given: Record<string, unknown>,
  options: unknown,
): Record<string, Spec> {
  const inOptions = namesOf(operator, 'option', 'unused');
  const settings = parseOptions(operator.options, options, inOptions);
  checkKeys('INVALID_ARGUMENT', 'input', given, Object.keys(operator.inputs));
  const inputs: Record<string, TensorSpec> = {};
  for (const name in operator.inputs) {
    const value = given[name] ?? (inOptions.includes(name) ? Object(options)[name] : undefined);
    takeInput(operator, name, value, parseSpec, inputs, settings as Record<string, unknown>);
  }
  const { outputs } = operator.resolve(groupLists(inputs), settings);
  const specs: Record<string, Spec> = {};
  for (const [name, { shape, dtype }] of Object.entries(flattenLists<TensorSpec>(outputs))) {
    checkSize(name, shape);
    specs[name] = { shape: shape.map((size) => (Number.isNaN(size) ? null : size)), dtype };
  }
  return groupLists(specs);
}

/**
 * The shapes and dtypes that an operator would give, with no device. It makes every check that a real call
 * makes, except those that need an unknown size. Optional tensors such as `bias` go in `inputs`.
 */
export function inferShape<Inputs, Outputs, Options>(
  operator: Signature<Inputs, Outputs, Options>,
  inputs: NoInfer<Each<Inputs, Spec>> | Readonly<Record<string, Spec>>,
  options?: NoInfer<Options>,
): Each<Outputs, Spec> {
  if (typeof operator?.resolve !== 'function') {
    refuse('INVALID_ARGUMENT', 'inferShape: operator', 'a definition such as conv2dOp', operator);
  }
  const specs = asCaller(operator.name, () => infer(operator as AnyOperator, inputs as never, options));
  return specs as Each<Outputs, Spec>;
}
