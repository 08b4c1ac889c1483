import { installOpenvino } from '../install.js';
import type { Contender } from './contender.js';
import { hasLayerGraph, layerGraph, onnxBuilder } from './onnx-graph.js';
import { Worker } from './worker.js';

export const OPENVINO = 'OpenVINO';

export function startOpenvino(threads: number, env: NodeJS.ProcessEnv = {}): Worker {
  return Worker.python('openvino_peer.py', threads, { ...env, BENCH_OPENVINO: installOpenvino() });
}

export async function openvino(threads: number, isa: string | undefined): Promise<Contender> {
  const build = onnxBuilder();
  const worker = startOpenvino(threads);
  return {
    name: OPENVINO,
    description: `${await worker.ask('describe')}${isa ? ' (not held to an instruction set)' : ''}`,
    // It gives 0 for a sample between the image and its padding, where everyone else interpolates. And it
    // finds a bin's edges in integers, where everyone else rounds a float.
    differsOn: ({ op }) => op === 'deformableConv2d' || op === 'roiPool',
    async prepare(job) {
      if (!hasLayerGraph(job)) return undefined;
      const graph = layerGraph(job, 'openvino');
      return worker.load({ model: await build(graph, ['y']), feeds: graph.feeds });
    },
  };
}
