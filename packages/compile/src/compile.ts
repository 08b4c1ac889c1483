import { OpError, type Tensor } from '@visionops/core';
import { asCaller, integer, optional, parseOptions } from '@visionops/core/operator';
import { backendOf } from '@visionops/core/plugin';
import { isRecording, refuse } from '@visionops/core/recording';
import { checkInputs, isGeneratorFunction, keyOf, ownResults, type TensorFunction } from './arguments.js';
import type { Named } from './graph.js';
import { Plans, type Request } from './plans.js';
import { atOnce, inSlices, type Work } from './slices.js';
import type { CallOptions, Compiled, CompileOptions, Tensors } from './types.js';

type Untyped = Compiled<unknown, Named<Tensor>>;

const DISPOSE: typeof Symbol.dispose = (Symbol.dispose ?? Symbol.for('Symbol.dispose')) as never;

/** Makes `fn`'s own calls, for the device's recorder to see. */
function inline(fn: TensorFunction, { device, inputs, key }: Request): Named<Tensor> {
  return device.scope(() => {
    const returned = fn(inputs, key);
    return ownResults(device, isGeneratorFunction(fn) ? atOnce(returned as Work<unknown>) : returned);
  });
}

function compileUntyped(fn: TensorFunction, maxPlans: number): Untyped {
  const plans = new Plans(fn, maxPlans);
  const cancellers = new WeakMap<object, (() => void) | undefined>();
  let isDisposed = false;

  const refuseDisposed = (): void => {
    if (isDisposed) throw new OpError('DISPOSED', 'compile: the compiled function has been disposed');
  };
  const requestOf = (inputs: unknown, options: CallOptions | undefined): Request => {
    refuseDisposed();
    return asCaller('compile', () => ({ ...checkInputs(inputs), key: keyOf(options) }));
  };
  const call = (inputs: unknown, options?: CallOptions): Named<Tensor> => {
    const request = requestOf(inputs, options);
    if (isRecording(request.device)) return inline(fn, request);
    const { results, cancel } = atOnce(plans.get(request)).run(request.inputs);
    cancellers.set(results, cancel);
    return results;
  };
  const outsideRecording = (request: Request): Request => {
    if (!isRecording(request.device)) return request;
    throw new OpError('INVALID_ARGUMENT', 'compile: prepare and profile cannot run inside vjp or compile');
  };
  const prepare: Untyped['prepare'] = async (inputs, options) => {
    const request = outsideRecording(requestOf(inputs, options));
    const check = (): void => {
      refuseDisposed();
      asCaller('compile', () => backendOf(request.device));
      options?.signal?.throwIfAborted();
    };
    check();
    await inSlices(plans.get(request), check);
    await backendOf(request.device).prepareSequences?.();
    check();
  };
  const profile: Untyped['profile'] = async (inputs, options) => {
    const request = outsideRecording(requestOf(inputs, options));
    return atOnce(plans.get(request)).profile(request.inputs);
  };
  const cancel = (results: object): void => cancellers.get(results)?.();
  const dispose = (): void => {
    isDisposed = true;
    plans.keep(0);
  };
  return Object.assign(call, { prepare, profile, cancel, dispose, [DISPOSE]: dispose });
}

/**
 * `fn` as one optimised program. The first call with each set of input shapes traces `fn`, which runs as in
 * `device.scope` on tensors that have no values; later calls replay what it did. Tensors from its closure are
 * weights, and a later `write` to one is seen. Inside `vjp` or another compiled function, `fn` is simply called.
 *
 * A long `fn` may be a generator function, at whose yields `prepare` can pause. No scope is open around it, so it
 * disposes of what it makes with `device.tensor`.
 */
export function compile<
  Inputs extends Tensors<Inputs> = Record<string, Tensor>,
  Outputs extends Tensors<Outputs> = Record<string, Tensor>,
>(
  fn: (inputs: Inputs, key: string | undefined) => Generator<unknown, Outputs>,
  options?: CompileOptions,
): Compiled<Inputs, Outputs>;
export function compile<
  Inputs extends Tensors<Inputs> = Record<string, Tensor>,
  Outputs extends Tensors<Outputs> = Record<string, Tensor>,
>(
  fn: (inputs: Inputs, key: string | undefined) => Outputs,
  options?: CompileOptions,
): Compiled<Inputs, Outputs>;
export function compile(fn: (inputs: never, key: never) => unknown, options?: CompileOptions): unknown {
  return asCaller('compile', () => {
    if (typeof fn !== 'function') refuse('INVALID_ARGUMENT', 'fn', 'a function', fn);
    const { maxPlans } = parseOptions({ maxPlans: optional(integer(1), 16) }, options, []);
    return compileUntyped(fn as TensorFunction, maxPlans);
  });
}
