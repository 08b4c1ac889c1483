/** The parts of onnxruntime-node that the workers use. It is installed at first use, so its own types are not here. */
import type { HostTensor } from '../host-tensor.js';
import { requirePeer, threads } from './serve.js';

interface OrtTensor {
  readonly type: HostTensor['dtype'];
  readonly data: HostTensor['data'];
  readonly dims: readonly number[];
}

export interface Session {
  run(feeds: Record<string, OrtTensor>, outputs?: string[]): Promise<Record<string, OrtTensor>>;
  release(): Promise<void>;
}

interface Ort {
  readonly env: { versions: { node: string } };
  readonly Tensor: new (dtype: string, data: unknown, dims: readonly number[]) => OrtTensor;
  readonly InferenceSession: { create(model: Uint8Array | string, options: object): Promise<Session> };
}

export const ort: Ort = requirePeer('onnxruntime-node');

export const DESCRIPTION: string = `onnxruntime-node ${ort.env.versions.node}`;

export const SESSION_OPTIONS: object = {
  executionProviders: ['cpu'],
  graphOptimizationLevel: 'all',
  intraOpNumThreads: threads,
  interOpNumThreads: 1,
  logSeverityLevel: 3,
};
