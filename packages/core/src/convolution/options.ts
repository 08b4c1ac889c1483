import type { Tensor } from '../contract/device.js';
import { type Layout, layoutOption } from '../operator/image.js';
import {
  type AnyCase,
  checkKeys,
  finite,
  integer,
  type OptionSchema,
  oneOf,
  optional,
  type PairOption,
  type Parser,
  pair,
  refuseOption,
  type TwoNumbers,
} from '../operator/options.js';
import type { DType } from '../values/dtype.js';
import { classOf } from '../values/errors.js';

/** Zeros added on each side of an image. */
export interface Pads {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

type PaddingMode = 'valid' | 'same' | 'same-lower';

/** Pads per axis or per side, or a rule. An odd `'same'` pad goes after the image; `'same-lower'`, before. */
export type Padding =
  PairOption | { readonly [Side in keyof Pads]?: number | undefined } | AnyCase<PaddingMode>;

/** Applied last, to `convolution + bias + residual`. NaN passes through. */
export type Activation<D extends DType = DType> =
  | AnyCase<
      | 'relu'
      | 'relu6'
      | 'sigmoid'
      | 'tanh'
      | 'silu'
      | 'gelu'
      | 'geluTanh'
      | 'hardSwish'
      | 'hardSigmoid'
      | 'selu'
    >
  | { readonly leakyRelu: number }
  | { readonly clamp: readonly [low: number, high: number] | TwoNumbers }
  /** The slope below 0, for each output channel or as one value for all. */
  | { readonly prelu: Tensor<D> };

/**
 * The dtype that a call's option tensors may have: the result's, `D`, or as `Given` a union that holds it. So
 * a variable of an options type with no argument suits every call.
 */
export type OptionDType<D extends DType, Given extends DType> =
  NoInfer<D> | ([NoInfer<D>] extends [Given] ? Given : never);

type Orders<Letters extends string, Each extends string = Letters> = [Letters] extends [never]
  ? ''
  : Each extends string
    ? `${Each}${Orders<Exclude<Letters, Each>>}`
    : never;

/** The order of a weight's axes: output channels, input channels, height, width. */
export type WeightLayout = Orders<'O' | 'I' | 'H' | 'W'>;

/** The options that the three convolutions share. `D` is the result's dtype. */
export interface ConvolutionOptions<D extends DType = DType> {
  /** Step between windows. Default 1. */
  readonly stride?: PairOption | undefined;
  /** Step between a window's taps. Default 1. */
  readonly dilation?: PairOption | undefined;
  /** Default 0. */
  readonly padding?: Padding | undefined;
  /** Independent channel groups; it divides both the input and the output channels. Default 1. */
  readonly groups?: number | undefined;
  /** The layout of every 4-D tensor but the weight. Default `'NCHW'`. */
  readonly layout?: AnyCase<Layout> | undefined;
  /** Default `'OIHW'`, and `'IOHW'` for the transposed convolution. */
  readonly weightLayout?: AnyCase<WeightLayout> | undefined;
  /** `[outChannels]`, added to every pixel. */
  readonly bias?: Tensor<D> | undefined;
  /** Shaped like the result, and added to it before the activation. */
  readonly residual?: Tensor<D> | undefined;
  /** Default none. */
  readonly activation?: Activation<D> | undefined;
  /** Checked against the weight, if given. */
  readonly outChannels?: number | undefined;
  /** Checked against the weight, if given. */
  readonly kernelSize?: PairOption | undefined;
}

/** An activation as kernels see it. relu is a clamp from 0 to infinity. */
export type ActivationParams =
  | { readonly kind: 'none' | 'sigmoid' }
  | { readonly kind: 'leakyRelu'; readonly slope: number }
  | { readonly kind: 'relu' | 'clamp'; readonly low: number; readonly high: number };

type Both = readonly [number, number];

/** `ConvolutionOptions`, parsed. */
export interface ConvolutionSettings {
  readonly stride: Both;
  readonly dilation: Both;
  /** A rule, or `[before, after]` for each axis. */
  readonly padding: 'same' | 'same-lower' | readonly [Both, Both];
  readonly groups: number;
  readonly layout: Layout;
  readonly weightLayout: string;
  readonly activation: ActivationParams;
  readonly outChannels: number | undefined;
  readonly kernelSize: Both | undefined;
}

const SIDES = ['top', 'bottom', 'left', 'right'];
const NO_PADS = [
  [0, 0],
  [0, 0],
] as const;
const parsePad = optional(integer(0), 0);
const parsePads = pair(integer(0));
const parseMode = oneOf<PaddingMode>('valid', 'same', 'same-lower');
const parseSlope = finite(0);

const parsePadding: Parser<ConvolutionSettings['padding']> = (value, name) => {
  if (typeof value === 'string') {
    const mode = parseMode(value, name);
    return mode === 'valid' ? NO_PADS : mode;
  }
  if (Array.isArray(value) && value.length === 4) {
    refuseOption(
      name,
      '{ top, bottom, left, right } for four sides, as frameworks order them differently',
      value,
    );
  }
  if (classOf(value) !== 'Object') {
    const [rows, columns] = parsePads(value, name);
    return [
      [rows, rows],
      [columns, columns],
    ];
  }
  checkKeys('INVALID_OPTION', `${name} side`, value, SIDES);
  const [top, bottom, left, right] = SIDES.map((side) => parsePad(value[side], `${name}.${side}`));
  return [
    [top, bottom],
    [left, right],
  ];
};

/** The parser of a `Padding`, which is 0 by default. */
export const paddingOption: Parser<ConvolutionSettings['padding']> = optional(parsePadding, NO_PADS);

const parseWeightLayout: Parser<string> = (value, name) =>
  typeof value === 'string' && /^(?!.*(.).*\1)[OIHW]{4}$/i.test(value)
    ? value.toUpperCase()
    : refuseOption(name, "the letters O, I, H and W in some order, such as 'OIHW'", value);

/** The activations that a convolution's own kernel has. fused.ts parses the others first. */
export function parseActivation(value: unknown, name: string): ActivationParams {
  const word = typeof value === 'string' && value.toLowerCase();
  if (word === 'relu') return { kind: 'relu', low: 0, high: Number.POSITIVE_INFINITY };
  if (word === 'relu6') return { kind: 'clamp', low: 0, high: 6 };
  if (word === 'sigmoid') return { kind: 'sigmoid' };
  if (classOf(value) === 'Object') {
    checkKeys('INVALID_OPTION', name, value, ['leakyRelu', 'clamp']);
    const { leakyRelu, clamp } = value;
    if (clamp === undefined) return { kind: 'leakyRelu', slope: parseSlope(leakyRelu, `${name}.leakyRelu`) };
    if (leakyRelu === undefined) {
      const [low, high]: unknown[] = Array.isArray(clamp) && clamp.length === 2 ? clamp : [];
      if (typeof low === 'number' && typeof high === 'number' && low <= high)
        return { kind: 'clamp', low, high };
      refuseOption(`${name}.clamp`, '[low, high] with low <= high', clamp);
    }
  }
  const words =
    "'relu', 'relu6', 'sigmoid', 'tanh', 'silu', 'gelu', 'geluTanh', 'hardSwish', 'hardSigmoid', 'selu'";
  return refuseOption(
    name,
    `${words}, { leakyRelu: slope }, { clamp: [low, high] } or { prelu: tensor }`,
    value,
  );
}

/** The parsers of `ConvolutionOptions`, given the operator's default weight layout. */
export function convolutionOptions(weightLayout: WeightLayout): OptionSchema<ConvolutionSettings> {
  return {
    stride: optional(pair(integer(1)), [1, 1] as const),
    dilation: optional(pair(integer(1)), [1, 1] as const),
    padding: paddingOption,
    groups: optional(integer(1), 1),
    layout: layoutOption,
    weightLayout: optional(parseWeightLayout, weightLayout),
    activation: optional(parseActivation, { kind: 'none' } as const),
    outChannels: optional(integer(0)),
    kernelSize: optional(pair(integer(1))),
  };
}
