import type { FloatDType, Tensor } from '@visionops/core';
import { call, finite, optional, type Parser, parseOptions, refuseOption } from '@visionops/core/operator';
import { type Formula, lowered, map, type View } from '@visionops/core/primitives';
import {
  learningRate,
  type Moments,
  type Optimizer,
  optimizerOf,
  type Trainable,
  writeBack,
} from './optimizer.js';

/** The options of `adamW`. */
export interface AdamWOptions {
  /** The learning rate. Default 0.001. */
  readonly lr?: number | undefined;
  /** The shares that are kept of the gradient's running mean and of its square's. Default `[0.9, 0.999]`. */
  readonly betas?: readonly number[] | undefined;
  /** Is added to the root of the square's mean. Default 1e-8. */
  readonly eps?: number | undefined;
  /** Each step takes `lr` times this off every parameter. Default 0.01; with 0 it is Adam. */
  readonly weightDecay?: number | undefined;
}

export interface AdamWState<Tree> {
  /** How many steps it has taken. */
  readonly step: Tensor<FloatDType>;
  /** The running mean of each gradient. */
  readonly expAvg: Moments<Tree>;
  /** That of its square. */
  readonly expAvgSq: Moments<Tree>;
}

/** What all parameters share in a step. */
type Factors = Record<'decay' | 'stepSize' | 'correction', View>;
type Updated = Record<'parameter' | 'expAvg' | 'expAvgSq', View>;

const isBeta = (value: unknown): boolean => typeof value === 'number' && value >= 0 && value < 1;
const betas: Parser<readonly number[]> = (value, name) =>
  Array.isArray(value) && value.length === 2 && isBeta(value[0]) && isBeta(value[1])
    ? [...value]
    : refuseOption(name, 'two numbers from 0 to below 1', value);

const SETTINGS = {
  betas: /* @__PURE__ */ optional(betas, [0.9, 0.999]),
  eps: /* @__PURE__ */ optional(/* @__PURE__ */ finite(0), 1e-8),
  weightDecay: /* @__PURE__ */ optional(/* @__PURE__ */ finite(0), 0.01),
};

/** `1 - beta ** step`, which would cancel in float32 if it were computed so. */
function biasCorrection(beta: number, step: View): Formula {
  return beta > 0 ? ['neg', ['expm1', ['mul', step, Math.log(beta)]]] : 1;
}

/** The count stays on the device, so that the state is only tensors and loading it needs no wait. */
const advanceOp = /* @__PURE__ */ lowered({
  name: 'advance',
  inputs: { step: 'required', lr: 'required' },
  options: SETTINGS,
  lower({ step: before, lr }: Record<'step' | 'lr', View>, { betas, weightDecay }): Factors & { step: View } {
    const step = map(['add', before, 1]);
    return {
      step,
      decay: map(['sub', 1, ['mul', lr, weightDecay]]),
      stepSize: map(['div', lr, biasCorrection(betas[0], step)]),
      correction: map(['div', 1, ['sqrt', biasCorrection(betas[1], step)]], { dtype: step.dtype }),
    };
  },
});

const updateOp = /* @__PURE__ */ lowered({
  name: 'update',
  inputs: {
    parameter: 'required',
    gradient: 'required',
    expAvg: 'required',
    expAvgSq: 'required',
    decay: 'required',
    stepSize: 'required',
    correction: 'required',
  },
  options: SETTINGS,
  lower(inputs: Updated & Factors & { gradient: View }, { betas, eps }): Updated {
    const { parameter, gradient, decay, stepSize, correction } = inputs;
    const running = (mean: View, value: Formula, beta: number): View =>
      map(['add', ['mul', mean, beta], ['mul', value, 1 - beta]]);
    const expAvg = running(inputs.expAvg, gradient, betas[0]);
    const expAvgSq = running(inputs.expAvgSq, ['mul', gradient, gradient], betas[1]);
    const direction: Formula = ['div', expAvg, ['add', ['mul', ['sqrt', expAvgSq], correction], eps]];
    const moved: Formula = ['sub', ['mul', parameter, decay], ['mul', direction, stepSize]];
    return { parameter: map(moved, { dtype: parameter.dtype }), expAvg, expAvgSq };
  },
});

/** Adam with decoupled weight decay on `parameters`, which are float tensors in objects and arrays. */
export function adamW<Tree extends Trainable<Tree>>(
  parameters: Tree,
  options?: AdamWOptions,
): Optimizer<Tree, AdamWState<Tree>> {
  return optimizerOf('adamW', parameters, ({ device, dtype, zeros }) => {
    const { lr, ...settings } = parseOptions({ lr: learningRate, ...SETTINGS }, options);
    const [step, means, squares] = [device.zeros([], dtype), zeros(), zeros()];
    return {
      lr,
      state: { step, expAvg: means.tree, expAvgSq: squares.tree },
      begin(rate) {
        const advanced = call(advanceOp, { step, lr: rate }, settings);
        writeBack({ step }, advanced);
        return (path, parameter, gradient) => {
          const updated = { parameter, expAvg: means.at.get(path), expAvgSq: squares.at.get(path) };
          writeBack(updated, call(updateOp, { ...advanced, ...updated, gradient }, settings));
        };
      },
    };
  }) as Optimizer<Tree, never>;
}
