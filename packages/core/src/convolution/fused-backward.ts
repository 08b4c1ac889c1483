/** The gradient through an activation that is an expression, for which the sum before it is computed again. */
import type { AnyOperator, Operator } from '../operator/definition.js';
import { gradientsOf } from '../primitives/gradients/backward.js';
import { ofMap } from '../primitives/gradients/rules.js';
import { unfused } from '../primitives/gradients/unfused.js';
import { resolvedAs, sourcesOf } from '../primitives/lowered.js';
import { map } from '../primitives/map.js';
import { callBackward, type Gradients } from '../runtime/call.js';
import type { DType } from '../values/dtype.js';
import { activationOption, expressionNamed, type Slope, slopeOf, unfuse } from './fused.js';
import type { ConvolutionOptions } from './options.js';

type Settings = Parameters<typeof unfuse>[0];

/** A convolution's backward definition, with the activations of `withEpilogue`. `forward` has those. */
export function withEpilogueGradient<Inputs, Outputs, Options, Params>(
  definition: Operator<Inputs, Outputs, Options, Params>,
  forward: object,
): Operator<Inputs & Slope, Outputs, Options, Params> {
  const plain = definition as unknown as AnyOperator;
  const fused: AnyOperator = {
    ...plain,
    inputs: { ...plain.inputs, slope: 'optional' },
    options: { ...plain.options, activation: activationOption },
    resolve(specs, settings: Settings) {
      const parts = unfuse(settings);
      const { slope: _, ...plainSpecs } = specs;
      const resolved = plain.resolve(plainSpecs, parts?.settings ?? settings);
      if (!parts) return resolved;
      const { dy, y: __, ...inputs } = sourcesOf(specs);
      (forward as AnyOperator).resolve(inputs, settings);
      // A bias or a residual that the call lacks has a gradient all the same: that of zeros in its place.
      const build = unfused(forward as AnyOperator);
      const absent = ['bias', 'residual'].filter((name) => !inputs[name]);
      const zeros = Object.fromEntries(absent.map((name) => [name, map(0, resolved.outputs[name])]));
      // Its only primitives are maps, so a bundle needs no other rule.
      return resolvedAs(gradientsOf(build, { ...inputs, ...zeros }, settings, () => dy, ofMap));
    },
  };
  return fused as never;
}

const readers = new WeakMap<object, AnyOperator>();

/** `callBackward` for such a definition. Only an activation that is an expression reads the bias and the residual. */
export function callConvolutionBackward<W, D extends DType>(
  definition: object,
  saved: object,
  want: W,
  options: ConvolutionOptions | undefined,
): Gradients<W, D> {
  const operator = definition as AnyOperator;
  if (!slopeOf(options) && !expressionNamed(options?.activation))
    return callBackward(operator, saved, want, options);
  if (!readers.has(operator))
    readers.set(operator, {
      ...operator,
      inputs: { ...operator.inputs, bias: 'option', residual: 'option' },
    });
  return callBackward(
    readers.get(operator) as AnyOperator,
    { ...saved, slope: slopeOf(options) },
    want,
    options,
  );
}
