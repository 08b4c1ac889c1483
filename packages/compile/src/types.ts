/// <reference lib="esnext.disposable" preserve="true" />
import type { Tensor } from '@visionops/core';

/** Tensors under the names that `Names` has. An interface will do as well as a record. */
export type Tensors<Names> = { readonly [Name in keyof Names]: Tensor };

/** The options of `compile`. */
export interface CompileOptions {
  /** How many sets of input shapes keep their plan. The least recently used goes first. Default 16. */
  readonly maxPlans?: number | undefined;
}

/** The options of one call. */
export interface CallOptions {
  /** Stands for whatever else the function depends on. It is passed on to it, and each key has plans of its own. */
  readonly key?: string | undefined;
}

/** A call that the traced function made. */
export interface Origin {
  /** Such as `'conv2d'`. */
  readonly operator: string;
  /** From the innermost `withLabel` around the call. */
  readonly label: string | undefined;
}

/** One kernel of a replay. */
export interface ProfiledStep {
  /** Such as `'conv2d@2'`. */
  readonly kernel: string;
  /** The calls that were fused into it. A change of layout has none. */
  readonly calls: readonly Origin[];
  /** Of its first result, as the kernel sees it. */
  readonly shape: readonly number[];
  readonly milliseconds: number;
}

/** A compiled function. Its members may be destructured. */
export interface Compiled<Inputs, Outputs> extends Disposable {
  /** Enqueues the function, and traces it first if these shapes are new. Each result is a new tensor. */
  (inputs: Inputs, options?: CallOptions): Outputs;
  /** Makes the plan for these shapes, and lets the event loop turn meanwhile. It runs nothing. */
  readonly prepare: (
    inputs: Inputs,
    options?: CallOptions & { readonly signal?: { throwIfAborted(): void } | undefined },
  ) => Promise<void>;
  /** Runs the function once, and gives its steps in order, each with its time. */
  readonly profile: (inputs: Inputs, options?: CallOptions) => Promise<ProfiledStep[]>;
  /** Asks the call that returned `results` to stop early. If it does, reading them rejects. Dispose of them as ever. */
  readonly cancel: (results: Outputs) => void;
  /** Frees the plans and their constants. Idempotent, and safe while work is queued. */
  readonly dispose: () => void;
}
