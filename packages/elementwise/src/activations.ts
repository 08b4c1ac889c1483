import type { DType, Tensor } from '@visionops/core';
import { ACTIVATIONS, leaky, SELU_ALPHA, SELU_SCALE } from '@visionops/core/convolution';
import { call, expectDType, expectShape, layoutOption, oneOf, optional } from '@visionops/core/operator';
import {
  broadcastTo,
  type LoweredOperator,
  lowered,
  map,
  reshape,
  type View,
} from '@visionops/core/primitives';
import {
  activationOp,
  type Result,
  type Tunable,
  tunable,
  type Unary,
  type UnaryOp,
  unary,
  unaryOp,
} from './forms.js';
import { eluOf, hardSigmoidOf, mishOf, seluOf, softplusOf } from './formulas.js';
import { FLOAT, NUMERIC } from './operands.js';
import type {
  EluOptions,
  GeluOptions,
  HardSigmoidOptions,
  LeakyReluOptions,
  PreluOptions,
  SeluOptions,
  SoftplusOptions,
} from './options.js';

/** The definition of `relu`. */
export const reluOp: UnaryOp = /* @__PURE__ */ unaryOp('relu', NUMERIC, (x) => ['max', x, 0]);
/** max(x, 0). */
export const relu: Unary = /* @__PURE__ */ unary(reluOp);

/** The definition of `relu6`. */
export const relu6Op: UnaryOp = /* @__PURE__ */ unaryOp('relu6', NUMERIC, (x) => ['min', ['max', x, 0], 6]);
/** x, held between 0 and 6. */
export const relu6: Unary = /* @__PURE__ */ unary(relu6Op);

/** The definition of `sigmoid`. */
export const sigmoidOp: UnaryOp = /* @__PURE__ */ unaryOp('sigmoid', FLOAT, (x) => ['sigmoid', x]);
/** 1 / (1 + exp(-x)). */
export const sigmoid: Unary = /* @__PURE__ */ unary(sigmoidOp);

/** The definition of `tanh`. */
export const tanhOp: UnaryOp = /* @__PURE__ */ unaryOp('tanh', FLOAT, (x) => ACTIVATIONS.tanh(x));
/** The hyperbolic tangent of x. */
export const tanh: Unary = /* @__PURE__ */ unary(tanhOp);

/** The definition of `silu`. */
export const siluOp: UnaryOp = /* @__PURE__ */ unaryOp('silu', FLOAT, (x) => ACTIVATIONS.silu(x));
/** x * sigmoid(x), also called swish. */
export const silu: Unary = /* @__PURE__ */ unary(siluOp);

/** The definition of `hardSwish`. */
export const hardSwishOp: UnaryOp = /* @__PURE__ */ unaryOp('hardSwish', FLOAT, (x) =>
  ACTIVATIONS.hardSwish(x),
);
/** x * hardSigmoid(x). */
export const hardSwish: Unary = /* @__PURE__ */ unary(hardSwishOp);

/** The definition of `mish`. */
export const mishOp: UnaryOp = /* @__PURE__ */ unaryOp('mish', FLOAT, mishOf);
/** x * tanh(softplus(x)). */
export const mish: Unary = /* @__PURE__ */ unary(mishOp);

/** The definition of `leakyRelu`. */
export const leakyReluOp: UnaryOp<LeakyReluOptions> = /* @__PURE__ */ activationOp(
  'leakyRelu',
  { negativeSlope: 0.01 },
  (x, { negativeSlope }) => leaky(x, negativeSlope),
);
/** x where it is above 0, and otherwise x * negativeSlope. */
export const leakyRelu: Tunable<LeakyReluOptions> = /* @__PURE__ */ tunable(leakyReluOp);

/** The definition of `hardSigmoid`. */
export const hardSigmoidOp: UnaryOp<HardSigmoidOptions> = /* @__PURE__ */ activationOp(
  'hardSigmoid',
  { alpha: 1 / 6, beta: 0.5 },
  hardSigmoidOf,
);
/** alpha * x + beta, held between 0 and 1. */
export const hardSigmoid: Tunable<HardSigmoidOptions> = /* @__PURE__ */ tunable(hardSigmoidOp);

/** The definition of `elu`. */
export const eluOp: UnaryOp<EluOptions> = /* @__PURE__ */ activationOp('elu', { alpha: 1 }, eluOf);
/** x where it is above 0, and otherwise alpha * (exp(x) - 1). */
export const elu: Tunable<EluOptions> = /* @__PURE__ */ tunable(eluOp);

/** The definition of `selu`. */
export const seluOp: UnaryOp<SeluOptions> = /* @__PURE__ */ activationOp(
  'selu',
  { alpha: SELU_ALPHA, scale: SELU_SCALE },
  seluOf,
);
/** scale * elu(x, { alpha }), by default with the self-normalizing constants. */
export const selu: Tunable<SeluOptions> = /* @__PURE__ */ tunable(seluOp);

/** The definition of `softplus`. */
export const softplusOp: UnaryOp<SoftplusOptions> = /* @__PURE__ */ activationOp(
  'softplus',
  { beta: 1, threshold: 20 },
  softplusOf,
);
/** log(1 + exp(beta * x)) / beta, or x where beta * x is above the threshold. */
export const softplus: Tunable<SoftplusOptions> = /* @__PURE__ */ tunable(softplusOp);

/** The definition of `gelu`. */
export const geluOp: UnaryOp<GeluOptions> = /* @__PURE__ */ lowered({
  name: 'gelu',
  inputs: { x: 'required' },
  options: { approximate: /* @__PURE__ */ optional(/* @__PURE__ */ oneOf('none', 'tanh'), 'none') },
  lower({ x }: { x: View }, { approximate }) {
    expectDType('x', x, FLOAT);
    return { y: map(ACTIVATIONS[approximate === 'tanh' ? 'geluTanh' : 'gelu'](x)) };
  },
});
/** x times the normal distribution's function of x, or its approximation by tanh. */
export const gelu: Tunable<GeluOptions> = /* @__PURE__ */ tunable(geluOp);

/** The definition of `prelu`. */
export const preluOp: LoweredOperator<{ x: View; weight: View }, Result, PreluOptions> =
  /* @__PURE__ */ lowered({
    name: 'prelu',
    inputs: { x: 'required', weight: 'required' },
    options: { layout: layoutOption },
    lower({ x, weight }: { x: View; weight: View }, { layout }) {
      expectDType('x', x, NUMERIC);
      expectDType('weight', weight, [x.dtype]);
      let slope = weight;
      if (weight.shape.length === 1) {
        const channelAxis = layout === 'NCHW' && x.shape.length > 1 ? 1 : x.shape.length - 1;
        if (weight.shape[0] > 1)
          expectShape('weight', weight, [x.shape[channelAxis] ?? 1], 'one for each channel');
        slope = reshape(
          weight,
          x.shape.map((_, axis) => (axis === channelAxis ? weight.shape[0] : 1)),
        );
      }
      return { y: map(leaky(x, broadcastTo(slope, x.shape))) };
    },
  });
/** `leakyRelu` with learnt slopes. A 1-D weight runs along the channels; any other broadcasts to x. */
export function prelu<D extends DType>(
  x: Tensor<D>,
  weight: Tensor<NoInfer<D>>,
  options?: PreluOptions,
): Tensor<D> {
  return call(preluOp, { x, weight }, options).y as Tensor<D>;
}
