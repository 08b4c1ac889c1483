import type { Layout } from '@visionops/core';
import { mapValues } from '../host-tensor.js';
import { installNodePeer } from '../install.js';
import { isPlainConvolution } from '../layers/layer.js';
import type { Contender, Job, Runner } from './contender.js';
import { type Graph, layerGraph } from './onnx-graph.js';
import { Worker } from './worker.js';

export type Provider = 'cpu' | 'webgpu';

export interface Onnxruntime extends Contender {
  load(graph: Graph, layout: Layout): Promise<Runner>;
}

function canRun({ layer, pass, layout, dtype }: Job, provider: Provider): boolean {
  // It would run the other operators on the CPU.
  if (provider === 'webgpu' && !isPlainConvolution(layer.op)) return false;
  return pass === 'forward' && dtype === 'float32' && (layout === 'NCHW' || isPlainConvolution(layer.op));
}

export function installOnnxruntime(): string {
  return installNodePeer('onnxruntime', ['onnxruntime-node@1.31']);
}

export async function onnxruntime(
  threads: number,
  isa: string | undefined,
  provider: Provider = 'cpu',
): Promise<Onnxruntime> {
  const builder = Worker.python('onnx_builder.py', 1);
  const folder = installOnnxruntime();
  const start = (): Worker => Worker.node('onnxruntime.ts', threads, folder);
  // Each session has its own threads, which keep spinning after a run: two in one process halve each other's speed.
  const workers = { NCHW: start(), NHWC: start() };
  const load = async ({ nodes, feeds, constants }: Graph, layout: Layout): Promise<Runner> => {
    const shapes = mapValues(feeds, ({ shape }) => shape);
    const model = await builder.ask('build', nodes, shapes, constants, ['y', 'corner']);
    if (provider === 'cpu') return workers[layout].load({ model, feeds });
    const copy = (name: string): Graph['nodes'] => [
      { op: 'Max', inputs: [name, name], output: 'y', attributes: {} },
    ];
    const [input] = Object.keys(feeds);
    const uploader = await builder.ask('build', copy(input), shapes, {}, ['y']);
    return workers[layout].load({ model, feeds, uploader });
  };
  const [version] = await Promise.all(Object.values(workers).map((worker) => worker.ask<string>('describe')));
  return {
    name: 'ORT',
    description: `${version}${provider === 'webgpu' ? ', WebGPU provider' : ''}${isa ? ' (cannot be held to an instruction set)' : ''}`,
    load,
    async prepare(job) {
      const graph = canRun(job, provider) ? layerGraph(job) : undefined;
      return graph && load(graph, job.layout);
    },
  };
}
