import type { Backend, CallSpecs, OperatorIdentity, Runner } from '../contract/backend.js';
import type { Expression } from '../expression/expression.js';
import type { TensorSpec } from '../values/shape.js';
import type { OptionSchema } from './options.js';

/** What a reference kernel computes on: floats as Float64Array, int64 as it is, and the rest as Int32Array. */
export type Values = Float64Array | Int32Array | BigInt64Array;

/** `T` in the place of a tensor, of each of a list's, or of one that may be a plain number. */
type InPlaceOf<Tensor, T> = unknown extends Tensor
  ? T
  : Tensor extends readonly object[]
    ? readonly T[]
    : Tensor extends number
      ? number
      : T;

/** The names of `Tensors`, optional where they are, each holding a `T`. */
export type Each<Tensors, T> = { readonly [Name in keyof Tensors]: InPlaceOf<Tensors[Name], T> };

/**
 * How a call passes a tensor: as a `required` or `optional` argument, or as an `option`. An `unused` one may
 * stand among the options but is not read, as a backward function treats the forward's bias. A `list` is
 * an array of one or more. An `operand` is a tensor or a plain number, which joins the parsed options.
 */
export type InputRole = 'required' | 'optional' | 'option' | 'unused' | 'list' | 'operand';

/** What a backend is asked for: an id, and for the reference backend the loops. */
export interface KernelDefinition extends OperatorIdentity {
  reference(params: never, inputs: never, outputs: never, specs: CallSpecs): void;
}

/** Finds a kernel on a device and plans it, or throws `NO_KERNEL`. */
export type Planner = (kernel: KernelDefinition, params: unknown, specs: CallSpecs) => Runner;

/** What an operator makes of its inputs' specs and its options. */
export interface Resolved<Outputs, Params> {
  /** Every result that the call can give. */
  readonly outputs: Each<Outputs, TensorSpec>;
  /** Plain numbers for the kernels, which never parse an option. */
  readonly params: Params;
  /** The id that this call dispatches under, if it has an option that kernels for the usual id would ignore. */
  readonly kernelId?: string;
  /** Set by `lowered`, for a call that runs as other kernels and has none of its own. */
  readonly lowering?: (specs: CallSpecs, planner: Planner, backend: Backend) => Runner;
}

/** What a gradient rule shows of another operator's definition, whatever its types. */
interface Definition extends OperatorIdentity {
  readonly name: string;
  readonly inputs: Readonly<Record<string, InputRole>>;
}

/** A call as one with other `settings`, whose result y then passes through an expression. */
export interface Unfused {
  readonly settings: unknown;
  /** The axis of y that the input `slope` runs along, if the call has one. */
  readonly channelAxis: number;
  expression<Leaf extends TensorSpec>(y: Leaf, slope: Leaf): Expression<Leaf>;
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
  /** Takes a call apart, if it has an epilogue that `backward` does not know. */
  unfuse?(settings: Settings): Unfused | undefined;
}

/**
 * How an operator is called. `Inputs` and `Outputs` have its tensors' names, `Options` is what callers write,
 * and `Settings` is what parsing makes of that.
 */
export interface Signature<Inputs, Outputs, Options, Params = unknown, Settings = unknown>
  extends OperatorIdentity {
  /** The public function's name, which starts every error message. */
  readonly name: string;
  /** Every tensor that the operator takes. */
  readonly inputs: { readonly [Name in keyof Required<Inputs>]: InputRole };
  /** A parser for each option that is not a tensor. */
  readonly options: OptionSchema<Settings> & object;
  /**
   * Checks a call and works out its results. It also serves static inference, where an unknown size is NaN:
   * arithmetic passes that on, and a check written as "refuse if a > b" skips itself.
   */
  resolve(inputs: Each<Inputs, TensorSpec>, settings: Settings): Resolved<Outputs, Params>;
  /** Never set: it only carries the type of the options. */
  readonly optionsType?: Options;
}

/** The definition of an operator with a kernel of its own. `Inputs` and `Outputs` hold the reference's array types. */
export interface Operator<Inputs, Outputs, Options, Params = unknown, Settings = unknown>
  extends Signature<Inputs, Outputs, Options, Params, Settings> {
  /** The definition in plain loops. Outputs start as zeros; only a backward call leaves some out. */
  reference(params: Params, inputs: Inputs, outputs: Partial<Outputs>): void;
  /** How a tape differentiates the operator. Without it, asking for a gradient through it is an error. */
  readonly gradient?: GradientRule<Inputs, Settings>;
}

type AnyTensors = Record<string, Values>;

export type AnyOperator = Operator<AnyTensors, AnyTensors, unknown>;

/** The names of the inputs that have one of `roles`. */
export function namesOf({ inputs }: Pick<AnyOperator, 'inputs'>, ...roles: InputRole[]): string[] {
  return Object.keys(inputs).filter((name) => roles.includes(inputs[name]));
}
