/** The formulas that take more than a line. At a tie, `min` and `max` give the gradient to their second operand. */
import type { DType } from '@visionops/core';
import { ACTIVATIONS, SELU_ALPHA, SELU_SCALE } from '@visionops/core/convolution';
import type { Formula, View } from '@visionops/core/primitives';
import { comparable, type Operand } from './operands.js';

/** From here on, tanh(softplus(x)) is 1 even in float64. */
const MISH_SATURATES = 20;

export function remainderOf(a: Operand, b: Operand): Formula {
  const rest: Formula = ['rem', a, b];
  const hasOtherSign: Formula = ['select', ['lt', b, 0], ['lt', 0, rest], ['lt', rest, 0]];
  return ['select', hasOtherSign, ['add', rest, b], rest];
}

/** The common exponents take a multiplication or a root, as in PyTorch. */
export function powerOf(a: Operand, b: Operand, dtype: DType): Formula {
  if (b === 2) return ['mul', a, a];
  if (b === 3) return ['mul', ['mul', a, a], a];
  if (b === 0.5) return ['sqrt', a];
  if (b === -0.5) return ['div', 1, ['sqrt', a]];
  return b === -1 && dtype.startsWith('float') ? ['div', 1, a] : ['pow', a, b];
}

/** Equal operands get half of the gradient each. */
export function extremumOf(op: 'min' | 'max', first: Operand, second: Operand, dtype: DType): Formula {
  const [a, b] = [comparable(first, dtype), comparable(second, dtype)];
  const value: Formula = [op, a, b];
  if (!dtype.startsWith('float')) return value;
  return ['differentiateAs', value, ['mul', ['add', value, [op, b, a]], 0.5]];
}

export function hardSigmoidOf(x: View, { alpha, beta }: Record<'alpha' | 'beta', number>): Formula {
  if (alpha === 1 / 6 && beta === 0.5) return ACTIVATIONS.hardSigmoid(x);
  return ['min', ['max', ['add', ['mul', x, alpha], beta], 0], 1];
}

/** A select would take exp of large values too, and their overflow would make the gradient NaN. */
export function eluOf(x: View, { alpha }: Record<'alpha', number>): Formula {
  const below: Formula = ['expm1', ['min', 0, x]];
  return ['add', ['max', x, 0], alpha === 1 ? below : ['mul', below, alpha]];
}

export function seluOf(x: View, { alpha, scale }: Record<'alpha' | 'scale', number>): Formula {
  if (alpha === SELU_ALPHA && scale === SELU_SCALE) return ACTIVATIONS.selu(x);
  return ['mul', eluOf(x, { alpha }), scale];
}

export function softplusOf(x: View, { beta, threshold }: Record<'beta' | 'threshold', number>): Formula {
  const scaled: Formula = beta === 1 ? x : ['mul', x, beta];
  // An overflow in the branch that is not taken would make the gradient NaN.
  const bend: Formula = ['log1p', ['exp', ['min', threshold, scaled]]];
  return ['select', ['lt', threshold, scaled], x, beta === 1 ? bend : ['mul', bend, 1 / beta]];
}

/** With e = exp(x) and n = e(e + 2), tanh(log(1 + e)) is n / (n + 2): one exponential, and no cancellation. */
export function mishOf(x: View): Formula {
  const e: Formula = ['exp', ['min', x, MISH_SATURATES]];
  const n: Formula = ['mul', e, ['add', e, 2]];
  return ['differentiateAs', ['mul', x, ['div', n, ['add', n, 2]]], ['mul', x, ['tanh', ['log1p', e]]]];
}
