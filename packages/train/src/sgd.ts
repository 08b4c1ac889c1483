import { call, finite, flag, optional, parseOptions, refuseOption } from '@visionops/core/operator';
import { type Formula, lowered, map, type View } from '@visionops/core/primitives';
import {
  learningRate,
  type Moments,
  type Optimizer,
  optimizerOf,
  type Trainable,
  writeBack,
} from './optimizer.js';

/** The options of `sgd`. */
export interface SgdOptions {
  /** The learning rate. Default 0.001. */
  readonly lr?: number | undefined;
  /** The share of the last update that is kept. Default 0. */
  readonly momentum?: number | undefined;
  /** Whether the momentum is Nesterov's. Default false. */
  readonly nesterov?: boolean | undefined;
  /** This times a parameter is added to its gradient. Default 0. */
  readonly weightDecay?: number | undefined;
}

/** Without momentum it is empty. */
export interface SgdState<Tree> {
  readonly momentumBuffer: Partial<Moments<Tree>>;
}

type Inputs = { parameter: View; gradient: View; lr: View; momentumBuffer?: View };
type Results = { parameter: View; momentumBuffer?: View };

const zeroByDefault = /* @__PURE__ */ optional(/* @__PURE__ */ finite(0), 0);
const SETTINGS = {
  momentum: zeroByDefault,
  nesterov: /* @__PURE__ */ optional(flag, false),
  weightDecay: zeroByDefault,
};

const updateOp = /* @__PURE__ */ lowered({
  name: 'update',
  inputs: { parameter: 'required', gradient: 'required', lr: 'required', momentumBuffer: 'optional' },
  options: SETTINGS,
  lower({ parameter, gradient, lr, momentumBuffer }: Inputs, { momentum, nesterov, weightDecay }): Results {
    const slope: Formula = weightDecay > 0 ? ['add', gradient, ['mul', parameter, weightDecay]] : gradient;
    const along = (direction: Formula): View =>
      map(['sub', parameter, ['mul', direction, lr]], { dtype: parameter.dtype });
    if (!momentumBuffer) return { parameter: along(slope) };
    const pushed = (velocity: View): Formula => ['add', ['mul', velocity, momentum], slope];
    const velocity = map(pushed(momentumBuffer));
    return { parameter: along(nesterov ? pushed(velocity) : velocity), momentumBuffer: velocity };
  },
});

/** Stochastic gradient descent on `parameters`, which are float tensors in objects and arrays. */
export function sgd<Tree extends Trainable<Tree>>(
  parameters: Tree,
  options?: SgdOptions,
): Optimizer<Tree, SgdState<Tree>> {
  return optimizerOf('sgd', parameters, ({ zeros }) => {
    const { lr, ...settings } = parseOptions({ lr: learningRate, ...SETTINGS }, options);
    if (settings.nesterov && settings.momentum === 0) refuseOption('momentum', 'above 0 with nesterov', 0);
    const buffers = settings.momentum > 0 ? zeros() : undefined;
    return {
      lr,
      state: { momentumBuffer: buffers?.tree ?? {} },
      begin: (rate) => (path, parameter, gradient) => {
        const updated = { parameter, momentumBuffer: buffers?.at.get(path) };
        writeBack(updated, call(updateOp, { ...updated, gradient, lr: rate }, settings));
      },
    };
  }) as Optimizer<Tree, never>;
}
