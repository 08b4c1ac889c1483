/** What a recording leaves: the calls that lead from the inputs to the results. */
import type { Device, Tensor } from '@visionops/core';
import type { TensorSpec } from '@visionops/core/operator';
import type { Call } from '@visionops/core/recording';

/** Values that depend on an input. A tensor and its reshapes are one variable, and share one gradient. */
export interface Variable {
  /** The version of their storage when they were made. */
  readonly version: number;
}

/** A variable, in the shape that one tensor gives it. */
export interface View extends TensorSpec {
  readonly variable: Variable;
}

/** The tape's own handle on a tensor that a backward call will read. */
export interface Saved {
  tensor: Tensor;
  readonly version: number;
}

/** One recorded call. It has only those inputs and results that are variables. */
export interface Step {
  readonly operator: Call['operator'];
  /** The backward call's. */
  readonly settings: unknown;
  readonly inputs: ReadonlyMap<string, View>;
  readonly results: ReadonlyMap<string, View>;
  readonly saved: ReadonlyMap<string, Saved>;
}

/** The form of the inputs, with each one's path in its place. */
export type Paths = string | { readonly [key: string]: Paths };

export interface Graph {
  readonly device: Device;
  readonly paths: Paths;
  /** By path. */
  readonly inputs: ReadonlyMap<string, View>;
  /** The inputs that the function also read from its closure, where they are constants. */
  readonly captured: ReadonlySet<string>;
  /** In the order of the calls. Some result depends on every one. */
  readonly steps: readonly Step[];
  /** By path, which is empty for a lone tensor. */
  readonly results: ReadonlyMap<string, View>;
}

export function savedBy(steps: readonly Step[]): Saved[] {
  return steps.flatMap(({ saved }) => [...saved.values()]);
}

export function release(steps: readonly Step[]): void {
  for (const { tensor } of savedBy(steps)) tensor.dispose();
}

/** Frees what `steps` saved, except those that are `kept`. */
export function releaseOthers(steps: readonly Step[], kept: readonly Step[]): void {
  const keep = new Set(kept);
  release(steps.filter((step) => !keep.has(step)));
}

/** The steps that `views` depend on, and the variables that they read, with the views' own. */
export function upstreamOf(
  views: Iterable<View>,
  all: readonly Step[],
): { steps: Step[]; variables: Set<Variable> } {
  const variables = new Set(Array.from(views, ({ variable }) => variable));
  const steps = all.toReversed().filter(({ inputs, results }) => {
    if (![...results.values()].some(({ variable }) => variables.has(variable))) return false;
    for (const { variable } of inputs.values()) variables.add(variable);
    return true;
  });
  return { steps: steps.reverse(), variables };
}
