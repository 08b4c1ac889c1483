/** The activations that are expressions. A convolution with one dispatches under the next version of its id. */

import type { Tensor } from '../contract/device.js';
import { ACTIVATIONS, leaky } from '../expression/activations.js';
import { floatEvaluator } from '../expression/floats.js';
import { assemble, domainOf, type Program } from '../expression/program.js';
import type { AnyOperator, Operator, Unfused } from '../operator/definition.js';
import { imageOf } from '../operator/image.js';
import { checkKeys } from '../operator/options.js';
import { expectDType, expectShape, FLOAT_DTYPES } from '../operator/specs.js';
import { channelOf } from './epilogue.js';
import {
  type ActivationParams,
  type ConvolutionOptions,
  type ConvolutionSettings,
  parseActivation,
} from './options.js';
import type { ConvolutionParams } from './resolve.js';

/**
 * What `conv2d@2`, `conv2dTranspose@2` and `deformableConv2d@2` get beside the params of version 1, whose result
 * then passes through `program` as its operand 0, before it is rounded.
 */
export interface Epilogue {
  readonly program: Program;
  /** The names of the inputs that are its further operands. Each has one value, or one for each channel of y. */
  readonly operands: readonly string[];
}

/** prelu's slope, as an input. */
export interface Slope {
  slope?: Float64Array;
}

type Name = keyof typeof ACTIVATIONS;
type Parsed = ActivationParams | { readonly kind: Name | 'prelu' };
type Settings = Omit<ConvolutionSettings, 'activation'> & { readonly activation: Parsed };
type FusedParams = ConvolutionParams & { readonly epilogue?: Epilogue };

/** The tensor inside `{ activation: { prelu } }`, which a call passes on as the input `slope`. */
export function slopeOf(options: ConvolutionOptions | undefined): Tensor | undefined {
  return (options?.activation as { prelu?: Tensor } | undefined)?.prelu;
}

export function expressionNamed(word: unknown): Name | undefined {
  const isNamed = (name: string): boolean =>
    typeof word === 'string' && name.toLowerCase() === word.toLowerCase();
  return (Object.keys(ACTIVATIONS) as Name[]).find(isNamed);
}

export function activationOption(value: unknown, name: string): Parsed {
  if (value === undefined) return { kind: 'none' };
  const kind = expressionNamed(value);
  if (kind) return { kind };
  if (Object(value).prelu === undefined) return parseActivation(value, name);
  checkKeys('INVALID_OPTION', name, value, ['prelu']);
  return { kind: 'prelu' };
}

export function unfuse(settings: Settings): Unfused | undefined {
  const { kind } = settings.activation;
  const expression: Unfused['expression'] | undefined = { ...ACTIVATIONS, prelu: leaky }[kind as Name];
  if (!expression) return undefined;
  const plain = { ...settings, activation: { kind: 'none' } };
  return { settings: plain, expression, channelAxis: settings.layout.indexOf('C') };
}

/** A convolution's forward definition, with those activations too. */
export function withEpilogue<Inputs, Outputs, Options, Params>(
  definition: Operator<Inputs, Outputs, Options, Params>,
): Operator<Inputs & Slope, Outputs, Options, Params> {
  const plain = definition as unknown as AnyOperator;
  const fused: AnyOperator = {
    ...plain,
    inputs: { ...plain.inputs, slope: 'optional' },
    options: { ...plain.options, activation: activationOption },
    gradient: { ...(plain.gradient as NonNullable<AnyOperator['gradient']>), unfuse },
    resolve({ slope, ...inputs }, settings: Settings) {
      const parts = unfuse(settings);
      const resolved = plain.resolve(inputs, parts?.settings ?? settings);
      if (!parts) return resolved;
      const { y } = resolved.outputs;
      expectDType('x, under an activation,', inputs.x, FLOAT_DTYPES);
      expectDType('activation.prelu', slope, [y.dtype]);
      if (slope?.shape.some((size, axis) => size !== 1 || axis > 0))
        expectShape(
          'activation.prelu',
          slope,
          [imageOf('y', y, settings.layout).channels],
          'one per output channel',
        );
      const program = assemble(parts.expression(y, slope ?? y), [y, slope], domainOf(y.dtype));
      const epilogue: Epilogue = { program, operands: slope ? ['slope'] : [] };
      const params = { ...(resolved.params as object), epilogue };
      return { ...resolved, params, kernelId: plain.id.replace('@1', '@2') };
    },
    reference(params: FusedParams, inputs, outputs) {
      plain.reference(params, inputs, outputs);
      if (!params.epilogue) return;
      const { program, operands } = params.epilogue;
      const evaluate = floatEvaluator(program);
      const y = outputs.y as Float64Array;
      for (let i = 0; i < y.length; i++) {
        y[i] = evaluate((position) => {
          const values = inputs[operands[program.code[position].value - 1]] as Float64Array | undefined;
          return values ? values[channelOf(params.y, i) % values.length] : y[i];
        });
      }
    },
  };
  return fused as never;
}
