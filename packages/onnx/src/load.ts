import type { ProfiledStep } from '@visionops/compile';
import { createDevice, type Device, type FloatDType, OpError, type Tensor } from '@visionops/core';
import {
  asCaller,
  integer,
  type OptionSchema,
  optional,
  type Parser,
  parseOptions,
  refuseOption,
} from '@visionops/core/operator';
import { refuse } from '@visionops/core/recording';
import { checkInputs, checkWeights } from './arguments.js';
import { located } from './errors.js';
import type { ExternalData } from './file/external.js';
import type { Bytes } from './file/other-files.js';
import { type Analysis, analyse, outputsOption } from './inspect.js';
import { DEFAULT_LIMITS, type Limits } from './limits.js';
import type { Setting } from './operators/node.js';
import { graphs } from './parameters.js';
import type { Machine } from './runtime/frame.js';
import { Runner } from './runtime/runner.js';
import type { Signal } from './runtime/signal.js';
import { Program } from './runtime/steps.js';
import { Store } from './runtime/store.js';
import { applyGraph } from './runtime/uncompiled.js';
import { Turns } from './turns.js';
import type { LoadOptions, OnnxModel } from './types.js';

const DISPOSE: typeof Symbol.dispose = (Symbol.dispose ?? Symbol.for('Symbol.dispose')) as never;

interface LoadSettings extends Limits {
  readonly outputs: readonly string[] | undefined;
  readonly externalData: ExternalData | undefined;
}

const parseCallback: Parser<ExternalData> = (value, name) =>
  typeof value === 'function'
    ? (value as ExternalData)
    : refuseOption(name, 'a function from a location to bytes', value);

const parseSignal: Parser<Signal> = (value, name) =>
  typeof (value as Partial<Signal> | null)?.throwIfAborted === 'function'
    ? (value as Signal)
    : refuseOption(name, 'an AbortSignal', value);

function loadSchema(): OptionSchema<LoadSettings> {
  return {
    outputs: outputsOption,
    externalData: optional(parseCallback),
    maxElements: optional(integer(1), DEFAULT_LIMITS.maxElements),
    maxIterations: optional(integer(0), DEFAULT_LIMITS.maxIterations),
  };
}

function modelOf(
  { graph, inputs: takes, outputs }: Analysis,
  program: Program,
  store: Store,
  setting: Setting,
): OnnxModel {
  const runner = new Runner();
  let isDisposed = false;
  const refuseDisposed = (): void => {
    if (isDisposed) throw new OpError('DISPOSED', 'the model has been disposed');
  };
  const machine = (): Machine => {
    const { values: stored, revision, tensors, zeros } = store;
    return { ...setting, program, stored, revision, tensors, zeros };
  };
  const start = async (
    caller: string,
    given: unknown,
    options: unknown,
    profile?: ProfiledStep[],
  ): Promise<Record<string, Tensor>> => {
    try {
      const { signal } = parseOptions({ signal: optional(parseSignal) }, options, []);
      const check = (): void => {
        signal?.throwIfAborted();
        refuseDisposed();
      };
      check();
      const inputs = checkInputs(setting.device, graph.inputs, takes, given);
      const current = (): Machine | Promise<Machine> =>
        store.isStale() ? store.refresh().then(machine) : machine();
      return await runner.run({ inputs, signal, profile, check, machine: current }, store.tensors);
    } catch (error) {
      throw located(caller, error);
    }
  };
  const dispose = (): void => {
    isDisposed = true;
    runner.dispose();
    store.dispose();
  };
  return {
    inputs: takes,
    outputs,
    weights: Object.freeze(
      Object.fromEntries(
        Array.from(store.weights, ([{ name }, tensor]) => [name, tensor as Tensor<FloatDType>]),
      ),
    ),
    run: (given, options) => start('model.run', given, options),
    async profile(given, options) {
      const steps: ProfiledStep[] = [];
      for (const result of Object.values(await start('model.profile', given, options, steps)))
        result.dispose();
      return steps;
    },
    apply: (given, weights = {}) =>
      asCaller('model.apply', () => {
        refuseDisposed();
        const inputs = checkInputs(setting.device, graph.inputs, takes, given);
        const stored = store.overridden(checkWeights(store.weights, weights));
        return applyGraph({ ...machine(), stored, differentiable: true }, inputs);
      }),
    dispose,
    [DISPOSE]: dispose,
  };
}

/** Puts an ONNX model on a device. `bytes` must stay unchanged until the promise settles, and is not needed after. */
export async function loadOnnx(device: Device, bytes: Bytes, options?: LoadOptions): Promise<OnnxModel> {
  const store = new Store();
  try {
    if (typeof device?.tensor !== 'function')
      refuse('INVALID_ARGUMENT', 'device', 'a device from createDevice()', device);
    const { outputs, externalData, ...limits } = parseOptions(loadSchema(), options, []);
    const turns = new Turns();
    // First, so that the weights belong to no scope that the caller has open.
    const host = await createDevice();
    const analysis = await turns.finish(analyse(bytes, outputs));
    const { graph, opset, unsupported } = analysis;
    if (unsupported.length > 0)
      throw new OpError(
        'UNSUPPORTED',
        ['the model needs what is not supported:', ...unsupported].join('\n  '),
      );
    await turns.share();
    const program = new Program(graph);
    await store.load(device, graph, externalData, turns);
    const model = modelOf(analysis, program, store, { opset, device, host, limits, differentiable: false });
    graphs.set(model, graph);
    return model;
  } catch (error) {
    store.dispose();
    throw located('loadOnnx', error);
  }
}
