import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { HostTensors } from '../host-tensor.js';
import type { ModelRequest, OpenModel, ReadFile } from '../models/opened.js';
import { type Loaded, serve } from './serve.js';

/** Serves one model, which lives as long as the process. Loading it includes its first run. */
export function serveModel(
  open: (request: ModelRequest, read: ReadFile) => Promise<OpenModel>,
): Promise<void> {
  let model: OpenModel;
  const load = async (request: ModelRequest): Promise<Loaded> => {
    model = await open(request, (name) => readFile(join(dirname(request.path), name)));
    const call = (): Promise<HostTensors> => model.run(request.inputs);
    await call();
    return { call, results: call, dispose: () => {} };
  };
  return serve(() => model.description, load);
}
