import type { Layout } from '@visionops/core';
import { mapValues } from '../host-tensor.js';
import { installNodePeer } from '../install.js';
import { isPlainConvolution } from '../layers/layer.js';
import type { Contender, Job, Runner } from './contender.js';
import { type Graph, layerGraph } from './onnx-graph.js';
import { Worker } from './worker.js';

export interface Onnxruntime extends Contender {
  load(graph: Graph, layout: Layout): Promise<Runner>;
}

function canRun({ layer, pass, layout, dtype }: Job): boolean {
  return pass === 'forward' && dtype === 'float32' && (layout === 'NCHW' || isPlainConvolution(layer.op));
}

export async function onnxruntime(threads: number, isa: string | undefined): Promise<Onnxruntime> {
  const builder = Worker.python('onnx_builder.py', 1);
  const folder = installNodePeer('onnxruntime', ['onnxruntime-node@1.31']);
  const start = (): Worker => Worker.node('onnxruntime.ts', threads, folder);
  // Each session has its own threads, which keep spinning after a run: two in one process halve each other's speed.
  const workers = { NCHW: start(), NHWC: start() };
  const load = async ({ nodes, feeds, constants }: Graph, layout: Layout): Promise<Runner> => {
    const shapes = mapValues(feeds, ({ shape }) => shape);
    const model = await builder.ask('build', nodes, shapes, constants, ['y', 'corner']);
    return workers[layout].load({ model, feeds });
  };
  const [version] = await Promise.all(Object.values(workers).map((worker) => worker.ask<string>('describe')));
  return {
    name: 'ORT',
    description: isa ? `${version} (cannot be held to an instruction set)` : version,
    load,
    async prepare(job) {
      const graph = canRun(job) ? layerGraph(job) : undefined;
      return graph && load(graph, job.layout);
    },
  };
}
