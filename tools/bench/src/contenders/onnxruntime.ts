import type { Layout } from '@visionops/core';
import { installNodePeer } from '../install.js';
import { isPlainConvolution } from '../layers/layer.js';
import type { Contender, Job, Runner } from './contender.js';
import { type Graph, hasLayerGraph, layerGraph, onnxBuilder } from './onnx-graph.js';
import { Worker } from './worker.js';

export type Provider = 'cpu' | 'wasm' | 'webgpu';

export interface Onnxruntime extends Contender {
  load(graph: Graph, layout: Layout): Promise<Runner>;
}

function canRun(job: Job, provider: Provider): boolean {
  // The WebGPU provider would run the other operators on the CPU.
  return hasLayerGraph(job) && (provider !== 'webgpu' || isPlainConvolution(job.layer.op));
}

export function installOnnxruntime(provider: Provider): string {
  const name = provider === 'wasm' ? 'onnxruntime-web' : 'onnxruntime-node';
  return installNodePeer(name, [`${name}@1.31`]);
}

export async function onnxruntime(
  threads: number,
  isa: string | undefined,
  provider: Provider = 'cpu',
): Promise<Onnxruntime> {
  const build = onnxBuilder();
  const folder = installOnnxruntime(provider);
  const start = (): Worker => Worker.node('onnxruntime.ts', threads, folder, { BENCH_BACKEND: provider });
  // Each session has its own threads, which keep spinning after a run: two in one process halve each other's speed.
  const workers = { NCHW: start(), NHWC: start() };
  const load = async (graph: Graph, layout: Layout): Promise<Runner> => {
    const { feeds } = graph;
    const model = await build(graph, ['y', 'corner']);
    if (provider !== 'webgpu') return workers[layout].load({ model, feeds });
    const [input] = Object.keys(feeds);
    const copy = { op: 'Max', inputs: [input, input], output: 'y', attributes: {} };
    const uploader = await build({ nodes: [copy], feeds, constants: {} }, ['y']);
    return workers[layout].load({ model, feeds, uploader });
  };
  const [version] = await Promise.all(Object.values(workers).map((worker) => worker.ask<string>('describe')));
  return {
    name: 'ORT',
    description: `${version}${provider === 'webgpu' ? ', WebGPU provider' : ''}${isa ? ' (cannot be held to an instruction set)' : ''}`,
    load,
    prepare: async (job) => (canRun(job, provider) ? load(layerGraph(job), job.layout) : undefined),
  };
}
