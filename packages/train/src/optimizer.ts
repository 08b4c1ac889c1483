/** What the optimizers share: their checks, their state's lifetime, and updating in place. */
/// <reference lib="esnext.disposable" preserve="true" />
import { type Device, type FloatDType, OpError, type Tensor } from '@visionops/core';
import {
  asCaller,
  expectDType,
  FLOAT_DTYPES,
  finite,
  optional,
  type Parser,
  parseOptions,
} from '@visionops/core/operator';
import { domainOf } from '@visionops/core/primitives';
import { expectTensor, identityOf, mapTree, overwrite, refuse } from '@visionops/core/recording';
import { leavesOf, matched, type Nested, refuseRecording, tensorsOf } from './tensors.js';

const DISPOSE: typeof Symbol.dispose = (Symbol.dispose ?? Symbol.for('Symbol.dispose')) as never;

/** Float tensors, in objects and arrays. */
export type Trainable<Tree> = object & Nested<Tree, Tensor<FloatDType>>;

/** A tensor in the place of each parameter. That of a float16 one is float32. */
export type Moments<Tree> = {
  readonly [Name in keyof Tree]: Tree[Name] extends Tensor ? Tensor<FloatDType> : Moments<Tree[Name]>;
};

/** The options of a step. */
export interface StepOptions {
  /** This step's learning rate, in place of the optimizer's. */
  readonly lr?: number | undefined;
}

/** Its members may be destructured. */
export interface Optimizer<Tree, State> extends Disposable {
  /** Enqueues the update of every parameter, in place. `gradients` is nested as they are, and may hold more. */
  readonly step: (gradients: Tree, options?: StepOptions) => void;
  /** All that it remembers between steps. To resume, save these tensors and load them back. Their names are a stored format. */
  readonly state: State;
  /** Frees the state. Idempotent. */
  readonly dispose: () => void;
}

/** The checked parameters. */
export interface ParameterGroup {
  readonly device: Device;
  /** Wide enough for a number that goes into every parameter's update. */
  readonly dtype: 'float32' | 'float64';
  /** A tensor of zeros for each parameter: nested as they are, and by path. */
  zeros(): { tree: unknown; at: ReadonlyMap<string, Tensor> };
}

/** One optimizer's own part. */
export interface UpdateRule {
  readonly lr: number;
  readonly state: object;
  /** Starts a step, and gives what updates one parameter. `lr` is a tensor, so that a schedule plans no new kernel. */
  begin(lr: Tensor): (path: string, parameter: Tensor, gradient: Tensor) => void;
}

export const learningRate: Parser<number> = /* @__PURE__ */ optional(/* @__PURE__ */ finite(0), 1e-3);

/** Writes each of `results` over the target of that name. No kernel may write to a tensor that it reads. */
export function writeBack(
  targets: Readonly<Record<string, Tensor | undefined>>,
  results: Readonly<Record<string, Tensor | undefined>>,
): void {
  for (const [name, target] of Object.entries(targets)) if (target) overwrite(target, results[name]);
}

function groupOf(tree: unknown, parameters: ReadonlyMap<string, Tensor>): ParameterGroup {
  const [first] = parameters.values();
  if (!first) refuse('INVALID_ARGUMENT', 'parameters', 'an object or array with some tensors', tree);
  const { device } = first;
  const paths = new Map<object, string>();
  for (const [path, parameter] of parameters) {
    const name = `parameters.${path}`;
    expectTensor(name, parameter, device);
    expectDType(name, parameter, FLOAT_DTYPES);
    const twin = paths.get(identityOf(parameter));
    if (twin)
      throw new OpError('ALIASED', `${name} shares storage with ${twin}; list it once, and use it twice`);
    paths.set(identityOf(parameter), name);
  }
  const zeros: ParameterGroup['zeros'] = () => {
    const made = mapTree('parameters', tree, ({ shape, dtype }: Tensor) =>
      device.zeros(shape, domainOf(dtype)),
    );
    return { tree: made, at: tensorsOf('state', made) };
  };
  const isDouble = [...parameters.values()].some(({ dtype }) => dtype === 'float64');
  return { device, dtype: isDouble ? 'float64' : 'float32', zeros };
}

export function optimizerOf(
  name: string,
  tree: unknown,
  ruleFor: (group: ParameterGroup) => UpdateRule,
): Optimizer<never, never> {
  const parameters = asCaller(name, () => tensorsOf('parameters', tree));
  const group = asCaller(name, () => groupOf(tree, parameters));
  const { device, dtype } = group;
  const rule = asCaller(name, () => device.scope(() => ruleFor(group)));
  const state = [...tensorsOf('state', rule.state)];
  let isDisposed = false;

  const step = (gradients: unknown, options?: StepOptions): void =>
    asCaller(`${name}.step`, () => {
      if (isDisposed) throw new OpError('DISPOSED', 'the optimizer has been disposed');
      refuseRecording(device);
      for (const [path, tensor] of parameters) expectTensor(`parameters.${path}`, tensor);
      for (const [path, tensor] of state) expectTensor(`state.${path}`, tensor);
      const { lr } = parseOptions({ lr: optional(finite(0), rule.lr) }, options);
      const pairs = matched('gradients', leavesOf('gradients', gradients), parameters);
      device.scope(() => {
        const update = rule.begin(device.tensor([lr], [], dtype));
        for (const { path, target, source } of pairs) device.scope(() => update(path, target, source));
      });
    });
  const dispose = (): void => {
    isDisposed = true;
    for (const [, tensor] of state) tensor.dispose();
  };
  return { step, state: rule.state as never, dispose, [DISPOSE]: dispose };
}
