import type { HostTensors } from '../host-tensor.js';
import { type Loaded, serve } from './serve.js';

export interface ModelRequest {
  readonly path: string;
  readonly inputs: HostTensors;
  readonly outputs: readonly string[];
}

/** Takes and gives arrays. */
export type RunModel = (inputs: HostTensors) => Promise<HostTensors>;

/** Serves one model, which lives as long as the process. Loading it includes its first run. */
export function serveModel(description: string, open: (path: string) => Promise<RunModel>): Promise<void> {
  return serve(description, async ({ path, inputs }: ModelRequest): Promise<Loaded> => {
    const run = await open(path);
    const call = (): Promise<HostTensors> => run(inputs);
    await call();
    return { call, results: call, dispose: () => {} };
  });
}
