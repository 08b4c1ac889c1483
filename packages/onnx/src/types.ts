/// <reference lib="esnext.disposable" preserve="true" />
import type { ProfiledStep } from '@visionops/compile';
import type { FloatDType, Tensor } from '@visionops/core';
import type { ExternalData } from './file/external.js';
import type { ValueSpec } from './graph/specs.js';
import type { Signal } from './runtime/signal.js';

/** The options of `inspectOnnx`. */
export interface InspectOptions {
  /** The values to compute, instead of the file's outputs. Nodes that they do not need are left out. */
  readonly outputs?: readonly string[] | undefined;
}

/** The options of `loadOnnx`. */
export interface LoadOptions extends InspectOptions {
  /** Gives the contents of a file in which the model keeps weights. It is asked once for each. */
  readonly externalData?: ExternalData | undefined;
  /** The most elements in a tensor that a node computes. Default 2 ** 28. */
  readonly maxElements?: number | undefined;
  /** The most iterations in one run, of all loops together. Default 10,000. */
  readonly maxIterations?: number | undefined;
}

/** The options of `run` and `profile`. */
export interface RunOptions {
  /** An `AbortSignal`. It rejects the run with its reason, and frees all that the run had made. */
  readonly signal?: Signal | undefined;
}

/** What a model takes and gives. */
export interface Signature {
  /** By name, without those that have an initializer, or a type that no tensor has. */
  readonly inputs: Readonly<Record<string, ValueSpec>>;
  /** By name. */
  readonly outputs: Readonly<Record<string, ValueSpec>>;
}

/** What `inspectOnnx` finds. */
export interface OnnxInfo extends Signature {
  /** The version of ONNX's operators that the file uses. */
  readonly opset: number;
  /** How many nodes use each operator, subgraphs included. One outside ONNX's own domain is `domain::name`. */
  readonly operators: Readonly<Record<string, number>>;
  /** A line for each thing that stops `loadOnnx`, with where the model needs it. */
  readonly unsupported: readonly string[];
  /** The locations that `externalData` will be asked for. */
  readonly externalFiles: readonly string[];
}

/** A model on a device. Its methods may be destructured. */
export interface OnnxModel extends Signature, Disposable {
  /** The float tensors by name, as the file has them. They are the model's, and it sees a `write` to one. */
  readonly weights: Readonly<Record<string, Tensor<FloatDType>>>;
  /** Runs the model, compiled, on the inputs' values as of this call. The results are yours to dispose of. */
  readonly run: (
    inputs: Readonly<Record<string, Tensor>>,
    options?: RunOptions,
  ) => Promise<Record<string, Tensor>>;
  /** Makes the model's calls at once and uncompiled, so that `vjp` can record them. `weights` override its own. */
  readonly apply: (
    inputs: Readonly<Record<string, Tensor>>,
    weights?: Readonly<Record<string, Tensor>>,
  ) => Record<string, Tensor>;
  /** Runs the model, and gives each kernel's time and the calls that were fused into it, labelled with their nodes. */
  readonly profile: (
    inputs: Readonly<Record<string, Tensor>>,
    options?: RunOptions,
  ) => Promise<ProfiledStep[]>;
  /** Frees the weights and the plans. Idempotent. A run that still needs them rejects with `DISPOSED`. */
  readonly dispose: () => void;
}
