import { type Device, OpError, type Tensor } from '@visionops/core';
import { asCaller, integer, optional, parseOptions } from '@visionops/core/operator';
import { isRecording, refuse } from '@visionops/core/recording';
import { checkInputs, ownResults, type TensorFunction } from './arguments.js';
import { ConstantPool } from './constants.js';
import type { Named } from './graph.js';
import { makePlan, type Plan } from './plan.js';
import type { Compiled, CompileOptions, ProfiledStep, Tensors } from './types.js';

const DISPOSE: typeof Symbol.dispose = (Symbol.dispose ?? Symbol.for('Symbol.dispose')) as never;

/** The plans of one function, the least recently used first. */
class Plans {
  readonly #plans = new Map<string, Plan>();
  readonly #pool = new ConstantPool();

  constructor(
    readonly fn: TensorFunction,
    readonly limit: number,
  ) {}

  get(device: Device, inputs: Named<Tensor>): Plan {
    const specs = Object.entries(inputs).map(([name, { dtype, shape }]) => [name, dtype, shape]);
    const key = JSON.stringify([this.#pool.idOf(device), specs]);
    // Made before the oldest goes, so that the constants that they share stay.
    const plan = this.#plans.get(key) ?? makePlan(device, this.fn, inputs, this.#pool);
    this.#plans.delete(key);
    this.#plans.set(key, plan);
    this.keep(this.limit);
    return plan;
  }

  keep(count: number): void {
    for (const [key, plan] of this.#plans) {
      if (this.#plans.size <= count) return;
      this.#plans.delete(key);
      plan.dispose();
    }
  }
}

/**
 * `fn` as one optimised program. The first call with each set of input shapes traces `fn`, which runs as in
 * `device.scope` on tensors that have no values; later calls replay what it did. Tensors from its closure are
 * weights, and a later `write` to one is seen. Inside `vjp` or another compiled function, `fn` is simply called.
 */
export function compile<Inputs extends Tensors<Inputs>, Outputs extends Tensors<Outputs>>(
  fn: (inputs: Inputs) => Outputs,
  options?: CompileOptions,
): Compiled<Inputs, Outputs> {
  const { maxPlans } = asCaller('compile', () => {
    if (typeof fn !== 'function') refuse('INVALID_ARGUMENT', 'fn', 'a function', fn);
    return parseOptions({ maxPlans: optional(integer(1), 16) }, options, []);
  });
  const plans = new Plans(fn as unknown as TensorFunction, maxPlans);
  const cancellers = new WeakMap<object, (() => void) | undefined>();
  let isDisposed = false;

  const check = (given: unknown): ReturnType<typeof checkInputs> =>
    asCaller('compile', () => {
      if (isDisposed) throw new OpError('DISPOSED', 'the compiled function has been disposed');
      return checkInputs(given);
    });
  const call = (given: unknown): Named<Tensor> => {
    const { device, inputs } = check(given);
    if (isRecording(device)) return device.scope(() => ownResults(device, plans.fn(inputs)));
    const { results, cancel } = plans.get(device, inputs).run(inputs);
    cancellers.set(results, cancel);
    return results;
  };
  const profile = async (given: unknown): Promise<ProfiledStep[]> => {
    const { device, inputs } = check(given);
    if (isRecording(device))
      throw new OpError('INVALID_ARGUMENT', 'compile: profile cannot run inside vjp or a compiled function');
    return plans.get(device, inputs).profile(inputs);
  };
  const cancel = (results: object): void => cancellers.get(results)?.();
  const dispose = (): void => {
    isDisposed = true;
    plans.keep(0);
  };
  return Object.assign(call, { profile, cancel, dispose, [DISPOSE]: dispose }) as never;
}
