/** The plans of one function, by the inputs' names, dtypes and shapes. */
import type { Device, Tensor } from '@visionops/core';
import type { TensorFunction } from './arguments.js';
import { ConstantPool } from './constants.js';
import type { Named } from './graph.js';
import { makePlan, type Plan } from './plan.js';
import type { Work } from './slices.js';
import { trace } from './trace.js';

export interface Request {
  readonly device: Device;
  readonly inputs: Named<Tensor>;
  readonly key: string | undefined;
}

export class Plans {
  /** The least recently used first. */
  readonly #plans = new Map<string, Plan>();
  readonly #pool = new ConstantPool();
  readonly #fn: TensorFunction;
  readonly #limit: number;

  constructor(fn: TensorFunction, limit: number) {
    this.#fn = fn;
    this.#limit = limit;
  }

  #signatureOf({ device, inputs, key }: Request): string {
    const specs = Object.entries(inputs).map(([name, { dtype, shape }]) => [name, dtype, shape]);
    return JSON.stringify([this.#pool.idOf(device), specs, key]);
  }

  *get(request: Request): Work<Plan> {
    const { device, inputs, key } = request;
    const signature = this.#signatureOf(request);
    const plan =
      this.#plans.get(signature) ??
      (yield* makePlan(device, trace(device, this.#fn, inputs, key), this.#pool));
    // Another call may have made one meanwhile.
    if (this.#plans.get(signature) !== plan) this.#plans.get(signature)?.dispose();
    this.#plans.delete(signature);
    this.#plans.set(signature, plan);
    // Only now, so that the constants that the oldest shares with this one stay.
    this.keep(this.#limit);
    return plan;
  }

  keep(count: number): void {
    for (const [signature, plan] of this.#plans) {
      if (this.#plans.size <= count) return;
      this.#plans.delete(signature);
      plan.dispose();
    }
  }
}
