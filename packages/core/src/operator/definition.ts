import type { OperatorIdentity } from '../plugin.js';
import type { TensorSpec } from '../shape.js';
import type { OptionSchema } from './options.js';

/** What a reference kernel computes on: floats as Float64Array, int8 and int32 as Int32Array, and int64. */
export type Values = Float64Array | Int32Array | BigInt64Array;

/** The names of `Tensors`, optional where they are, each holding a `T`. */
export type Each<Tensors, T> = { readonly [Name in keyof Tensors]: T };

/**
 * How a call passes a tensor: as a `required` or `optional` argument, or as an `option`. An `unused` one may
 * stand among the options but is not read, as a backward function treats the forward's bias.
 */
export type InputRole = 'required' | 'optional' | 'option' | 'unused';

/** What an operator makes of its inputs' specs and its options. */
export interface Resolved<Outputs, Params> {
  /** Every result that the call can give. */
  readonly outputs: Each<Outputs, TensorSpec>;
  /** Plain numbers for the kernels, which never parse an option. */
  readonly params: Params;
}

/** What a gradient rule shows of another operator's definition, whatever its types. */
interface Definition extends OperatorIdentity {
  readonly name: string;
  readonly inputs: Readonly<Record<string, InputRole>>;
}

/** How a tape differentiates an operator whose tensors are `Inputs` and whose parsed options are `Settings`. */
export interface GradientRule<Inputs, Settings> {
  /** Takes the saved tensors, and `dy` for a result `y`. Its results are named after the forward's inputs. */
  readonly backward: Definition;
  /** The inputs that have a gradient. */
  readonly of: readonly string[];
  /** The inputs and results that `backward` reads. An input that the call lacks is skipped. */
  saves(settings: Settings): readonly string[];
  /** Runs in the operator's place while a tape records, to give further results that `saves` names. */
  readonly forward?: Definition;
  /** The parsed options of `backward`. By default they are the forward's. */
  settings?(settings: Settings, inputs: Each<Inputs, TensorSpec>): unknown;
}

/**
 * An operator's definition. `Inputs` and `Outputs` map tensor names to the reference kernel's array types,
 * `Options` is what callers write, and `Settings` is what parsing makes of that.
 */
export interface Operator<Inputs, Outputs, Options, Params = unknown, Settings = unknown>
  extends OperatorIdentity {
  /** The public function's name, which starts every error message. */
  readonly name: string;
  /** Every tensor that the operator takes. */
  readonly inputs: Each<Required<Inputs>, InputRole>;
  /** A parser for each option that is not a tensor. */
  readonly options: OptionSchema<Settings> & object;
  /**
   * Checks a call and works out its results. It also serves static inference, where an unknown size is NaN:
   * arithmetic passes that on, and a check written as "refuse if a > b" skips itself.
   */
  resolve(inputs: Each<Inputs, TensorSpec>, settings: Settings): Resolved<Outputs, Params>;
  /** The definition in plain loops. Outputs start as zeros; only a backward call leaves some out. */
  reference(params: Params, inputs: Inputs, outputs: Partial<Outputs>): void;
  /** How a tape differentiates the operator. Without it, asking for a gradient through it is an error. */
  readonly gradient?: GradientRule<Inputs, Settings>;
  /** Never set: it only carries the type of the options. */
  readonly optionsType?: Options;
}

type AnyTensors = Record<string, Values>;

export type AnyOperator = Operator<AnyTensors, AnyTensors, unknown>;

/** The names of the inputs that have one of `roles`. */
export function namesOf({ inputs }: AnyOperator, ...roles: InputRole[]): string[] {
  return Object.keys(inputs).filter((name) => roles.includes(inputs[name]));
}
