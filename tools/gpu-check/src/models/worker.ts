/** One model on one GPU backend, in a process of its own. */
import { basename } from 'node:path';
import { openOurs } from '../../../bench/src/models/open-ours.js';
import { serveModel } from '../../../bench/src/workers/serve-model.js';
import { PLUGINS } from '../../../conformance/src/plugins.js';

const plugin = PLUGINS[process.env.BENCH_BACKEND as string];
await serveModel(async ({ path, inputs }, read) => {
  const model = await openOurs(plugin(), read, basename(path));
  // So that the results which are compared come from a CUDA graph, as the timed ones do.
  for (let run = 0; run < 3; run++) await model.run(inputs);
  return model;
});
