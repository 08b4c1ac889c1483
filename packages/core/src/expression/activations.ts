/** The activations that both the elementwise operators and the convolutions' epilogue have. */
import type { TensorSpec } from '../values/shape.js';
import type { Expression } from './expression.js';

type Activation = <Leaf extends TensorSpec>(x: Expression<Leaf>) => Expression<Leaf>;

/** selu's alpha. */
export const SELU_ALPHA = 1.6732632423543772;
/** selu's scale. */
export const SELU_SCALE = 1.0507009873554805;
/** 2 * sqrt(2 / pi), since (1 + tanh(u)) / 2 is sigmoid(2u). */
const GELU_TANH_SCALE = 1.5957691216057308;

const hardSigmoid: Activation = (x) => ['min', ['max', ['add', ['mul', x, 1 / 6], 0.5], 0], 1];

/** PyTorch's definitions, by its names. `geluTanh` is gelu's approximate form. */
export const ACTIVATIONS: Readonly<
  Record<'tanh' | 'silu' | 'gelu' | 'geluTanh' | 'hardSwish' | 'hardSigmoid' | 'selu', Activation>
> = {
  tanh: (x) => ['tanh', x],
  silu: (x) => ['mul', x, ['sigmoid', x]],
  gelu: (x) => ['mul', x, ['add', ['mul', ['erf', ['mul', x, Math.SQRT1_2]], 0.5], 0.5]],
  geluTanh: (x) => [
    'mul',
    x,
    ['sigmoid', ['mul', x, ['add', ['mul', ['mul', x, x], 0.044715 * GELU_TANH_SCALE], GELU_TANH_SCALE]]],
  ],
  hardSwish: (x) => ['mul', x, hardSigmoid(x)],
  hardSigmoid,
  selu: (x) => [
    'add',
    ['mul', ['max', x, 0], SELU_SCALE],
    ['mul', ['expm1', ['min', 0, x]], SELU_ALPHA * SELU_SCALE],
  ],
};

/** x where it is above 0, and otherwise x times `slope`. */
export function leaky<Leaf extends TensorSpec>(
  x: Expression<Leaf>,
  slope: Expression<Leaf>,
): Expression<Leaf> {
  return ['select', ['lt', 0, x], x, ['mul', x, slope]];
}
