import type { DType, Layout } from '@visionops/core';
import type { HostTensors } from '../host-tensor.js';
import type { Layer } from '../layers/layer.js';

export type Pass = 'forward' | 'backward';

/** One pass of one layer. `inputs` are in `layout`, and so are the results. */
export interface Job {
  readonly layer: Layer;
  readonly pass: Pass;
  readonly layout: Layout;
  readonly dtype: DType;
  readonly inputs: HostTensors;
}

/** A job that is ready to run. */
export interface Runner {
  /** Runs it once. The keys are `y`, or the names of the inputs that have gradients. */
  results(): Promise<HostTensors>;
  /** Runs it for about `duration` milliseconds, at least once, and gives each call's time. */
  time(duration: number): Promise<number[]>;
  dispose(): Promise<void>;
}

/** One of our backends, or a peer. */
export interface Contender {
  readonly name: string;
  /** Its version or build, for the report. */
  readonly description: string;
  /** Whether it defines this layer otherwise, so that it is timed but its results are not compared. */
  differsOn?(layer: Layer): boolean;
  /** `undefined` when it has no such operator, pass, layout or dtype. */
  prepare(job: Job): Promise<Runner | undefined>;
}
