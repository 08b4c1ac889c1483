/** What a process or a page is asked to run, and what it makes of that. */
import type { HostTensors } from '../host-tensor.js';

export interface ModelRequest {
  readonly path: string;
  /** Beside the model's file. */
  readonly externalFiles: readonly string[];
  readonly inputs: HostTensors;
  readonly outputs: readonly string[];
}

export interface OpenModel {
  readonly description: string;
  /** Takes and gives arrays. */
  run(inputs: HostTensors): Promise<HostTensors>;
}

/** Of the model's folder. */
export type ReadFile = (name: string) => Promise<Uint8Array>;

/** What a load has cost, with its first run. */
export interface Usage {
  readonly loadMilliseconds: number;
  /** Of a process: the most resident memory so far, less what it had before the load. */
  readonly peakBytes?: number;
  /** Of a page: its scripts and WebAssembly, gzipped. */
  readonly fetchedBytes?: number;
}
