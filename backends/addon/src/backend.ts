import type {
  Backend,
  ImagePreference,
  Kernel,
  OperatorIdentity,
  Replay,
  Runner,
  Sequence,
} from '@visionops/core/plugin';
import { type Addon, type Handle, type NativeDevice, type NativePlan, withOpErrors } from './addon.js';
import { descriptionOf, encode } from './encoding.js';

/** A read or a fence that the queue has not reached. */
interface Waiter {
  readonly into: Uint8Array | undefined;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
  next?: Waiter;
}

/** The addon refers to a backend weakly, so that a forgotten one is collected. These must live to answer. */
const awaited = new Set<NativeBackend>();

export class NativeBackend implements Backend<Handle> {
  readonly #name: string;
  readonly #native: NativeDevice;
  readonly #kernels: ReadonlySet<string>;
  readonly #plans = new WeakMap<Runner, NativePlan>();
  #first: Waiter | undefined;
  #last: Waiter | undefined;

  constructor(
    name: string,
    { NativeDevice }: Addon,
    settings: object,
    readonly images: ImagePreference,
  ) {
    const onOutcome = NativeBackend.#notifier(new WeakRef(this));
    this.#name = name;
    this.#native = withOpErrors(() => new NativeDevice(encode(settings), onOutcome));
    this.#kernels = new Set(this.#native.kernels());
  }

  get info(): Record<string, string | number> {
    return withOpErrors(() => this.#native.facts());
  }

  /** Outside the constructor, where a closure would hold `this`. */
  static #notifier(backend: WeakRef<NativeBackend>): () => void {
    return () => {
      const target = backend.deref();
      if (target) target.#settle();
    };
  }

  kernelFor({ id }: OperatorIdentity): Kernel<unknown, Handle> | undefined {
    if (!this.#kernels.has(id)) return undefined;
    return {
      op: id,
      backend: this.#name,
      plan: (params, specs) => {
        const plan = withOpErrors(() => this.#native.plan(encode(descriptionOf(id, params, specs))));
        if (typeof plan === 'string') return { declined: plan };
        const runner = this.#runner(plan, Object.keys(specs.inputs), Object.keys(specs.outputs));
        this.#plans.set(runner, plan);
        return runner;
      },
    };
  }

  /** Apart from `plan`, so that a cached runner keeps no params alive. */
  #runner(plan: NativePlan, inputNames: readonly string[], outputNames: readonly string[]): Runner<Handle> {
    const buffers = new Uint32Array(inputNames.length + outputNames.length);
    return (inputs, outputs) => {
      let position = 0;
      for (const name of inputNames) buffers[position++] = inputs[name];
      for (const name of outputNames) buffers[position++] = outputs[name];
      withOpErrors(() => this.#native.run(plan, buffers));
    };
  }

  planSequence({ steps, given, temporaries, arenaBytes }: Sequence): Replay<Handle> | undefined {
    const plans = steps.map(({ run }) => this.#plans.get(run));
    // A registered kernel is JavaScript, which the device's thread cannot run.
    if (!plans.every((plan) => plan !== undefined)) return undefined;
    const slots = new Uint32Array(
      steps.flatMap(({ inputs, outputs }) => [...Object.values(inputs), ...Object.values(outputs)]),
    );
    const places = new Float64Array(temporaries.flatMap(({ offset, bytes }) => [offset, bytes]));
    const sequence = withOpErrors(() => this.#native.sequence(plans, slots, given, places, arenaBytes));
    return {
      run: (buffers) => {
        const ticket = withOpErrors(() => this.#native.replay(sequence, new Uint32Array(buffers)));
        return () => withOpErrors(() => this.#native.cancel(ticket));
      },
      time: async (buffers) => {
        const times = new Float64Array(plans.length);
        await this.#wait(
          () => this.#native.time(sequence, new Uint32Array(buffers)),
          new Uint8Array(times.buffer),
        );
        return [...times];
      },
    };
  }

  alloc(bytes: number): Handle {
    return withOpErrors(() => this.#native.alloc(bytes));
  }

  free(buffer: Handle): void {
    withOpErrors(() => this.#native.free(buffer));
  }

  write(buffer: Handle, data: Uint8Array): void {
    withOpErrors(() => this.#native.write(buffer, data));
  }

  read(buffer: Handle, into: Uint8Array): Promise<void> {
    return this.#wait(() => this.#native.read(buffer), into);
  }

  copy(from: Handle, to: Handle): void {
    withOpErrors(() => this.#native.copy(from, to));
  }

  clear(buffer: Handle): void {
    withOpErrors(() => this.#native.clear(buffer));
  }

  fence(): Promise<void> {
    return this.#wait(() => this.#native.fence());
  }

  memory(): { cachedBytes: number; peakBytes: number } {
    return withOpErrors(() => this.#native.memory());
  }

  /** A fault that nothing has read belongs to results that nobody can read any more. */
  async close(): Promise<void> {
    await this.fence().catch(() => {});
    this.#native.close();
  }

  #wait(enqueue: () => void, into?: Uint8Array): Promise<void> {
    return new Promise((resolve, reject) => {
      withOpErrors(enqueue);
      const waiter: Waiter = { into, resolve, reject };
      if (this.#last) this.#last.next = waiter;
      else this.#first = waiter;
      this.#last = waiter;
      awaited.add(this);
    });
  }

  #settle(): void {
    const { into, resolve, reject, next } = this.#first as Waiter;
    this.#first = next;
    if (!next) {
      this.#last = undefined;
      awaited.delete(this);
    }
    try {
      withOpErrors(() => this.#native.take(into));
      resolve();
    } catch (error) {
      reject(error);
    }
  }
}
