import type { Tensor } from '../contract/device.js';
import { type AnyOperator, type Each, namesOf, type Signature } from '../operator/definition.js';
import { groupLists, takeInput } from '../operator/inputs.js';
import { checkKeys, parseOptions, refuseOption } from '../operator/options.js';
import type { Request } from '../operator/request.js';
import type { DType } from '../values/dtype.js';
import { asCaller, classOf, refuse } from '../values/errors.js';
import { DISPATCH } from './owner.js';
import { isTensor, type TensorHandle } from './tensor.js';

/** Where a gradient goes: into a new tensor, over a tensor's values, or added to them. */
export type GradientRequest<D extends DType = DType> =
  | 'new'
  | { readonly write: Tensor<D>; readonly add?: never }
  | { readonly add: Tensor<D>; readonly write?: never };

/** A request for any of the gradients `Names`. An absent one is not computed. */
export type Want<Names extends string, D extends DType> = {
  readonly [Name in Names]?: GradientRequest<D> | undefined;
};

/** `W`, refusing any key outside `Names`. A generic argument escapes TypeScript's own check for that. */
export type Only<W, Names extends string> = W & { readonly [Name in Exclude<keyof W, Names>]: never };

/** What a backward function returns for the request `W`: a tensor under each key that it asks for. */
export type Gradients<W, D extends DType> = {
  -readonly [Name in keyof W]: undefined extends W[Name] ? Tensor<D> | undefined : Tensor<D>;
};

export function checkTensor(name: string, value: unknown): TensorHandle {
  return isTensor(value) ? value : refuse('INVALID_ARGUMENT', name, 'a tensor from device.tensor()', value);
}

function parseRequest(name: string, value: unknown): Request {
  if (typeof value === 'string' && value.toLowerCase() === 'new') return { accumulate: false };
  const modes = classOf(value) === 'Object' ? Object.entries(value as object) : [];
  const [[mode, target] = [], extra] = modes.filter(([, tensor]) => tensor !== undefined);
  if (extra || (mode !== 'write' && mode !== 'add')) {
    refuseOption(name, "'new', { write: tensor } or { add: tensor }", value);
  }
  return { target: checkTensor(`${name}.${mode}`, target), accumulate: mode === 'add' };
}

/** Checks the form of a `want`, and drops its absent keys. */
export function parseWant(want: unknown): Record<string, Request> {
  if (classOf(want) !== 'Object') refuseOption('want', "an object such as { x: 'new' }", want);
  const asked = Object.entries(want as object).filter(([, value]) => value !== undefined);
  return Object.fromEntries(asked.map(([name, value]) => [name, parseRequest(`want.${name}`, value)]));
}

function dispatch(
  operator: AnyOperator,
  tensors: Record<string, unknown>,
  options: unknown,
  requests?: Record<string, Request>,
): Record<string, Tensor> {
  const inputs: Record<string, TensorHandle> = {};
  const numbers: Record<string, unknown> = {};
  for (const name in operator.inputs) {
    const role = operator.inputs[name];
    const value = role === 'option' ? (options as typeof tensors | undefined)?.[name] : tensors[name];
    if (role !== 'unused') takeInput(operator, name, value, checkTensor, inputs, numbers);
  }
  const parsed = parseOptions(operator.options, options, namesOf(operator, 'option', 'unused'));
  const settings = Object.assign(parsed as object, numbers);
  const [first] = Object.values(inputs);
  return groupLists(
    checkTensor('an input', first).device[DISPATCH]({ operator, inputs, settings, requests }),
  );
}

/** Checks a call, enqueues it on its tensors' device, and returns every result as a new tensor. */
export function call<Inputs, Outputs, Options>(
  operator: Signature<Inputs, Outputs, Options>,
  tensors: NoInfer<Partial<Each<Inputs, Tensor | undefined>>>,
  options: NoInfer<Options> | undefined,
): Each<Outputs, Tensor> {
  const results = asCaller(operator.name, () => dispatch(operator as AnyOperator, tensors, options));
  return results as Each<Outputs, Tensor>;
}

/** Like `call`, but computes only the results that `want` asks for, and puts each where it says. */
export function callBackward<Inputs, Outputs, Options, W, D extends DType>(
  operator: Signature<Inputs, Outputs, Options>,
  saved: NoInfer<Partial<Each<Inputs, Tensor | undefined>>>,
  want: W,
  options: NoInfer<Options> | undefined,
): Gradients<W, D> {
  const definition = operator as AnyOperator;
  return asCaller(operator.name, () => {
    checkKeys('INVALID_ARGUMENT', 'saved tensor', saved, namesOf(definition, 'required', 'optional'));
    return dispatch(definition, saved, options, parseWant(want)) as Gradients<W, D>;
  });
}
