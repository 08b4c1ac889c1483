import type { Layout } from '@visionops/core';
import type { HostTensors } from '../host-tensor.js';
import { gradientNames } from '../layers/inputs.js';
import { isPlainConvolution } from '../layers/layer.js';
import type { Peak } from '../machine.js';
import { BURST } from '../timing.js';
import type { Contender, Job, Runner } from './contender.js';
import { Worker } from './worker.js';

export interface Pytorch extends Contender {
  /** The forward pass of one of torch_families.py's operators. */
  load(layer: { op: string; options: object }, inputs: HostTensors, layout: Layout): Promise<Runner>;
}

const HELD_TO_AVX2 = {
  ATEN_CPU_CAPABILITY: 'avx2',
  ONEDNN_MAX_CPU_ISA: 'AVX2',
  MKL_ENABLE_INSTRUCTIONS: 'AVX2',
};

/** In float16, torchvision also computes in it, so its results are not comparable. cuDNN sums in float32. */
function canRun({ layer, layout, dtype }: Job): boolean {
  return isPlainConvolution(layer.op) || (layout === 'NCHW' && dtype !== 'float16');
}

async function contenderOn(worker: Worker): Promise<Pytorch> {
  return {
    name: 'PyTorch',
    description: await worker.ask('describe'),
    load: (layer, inputs, layout) => worker.load({ layer, inputs, layout, pass: 'forward' }),
    prepare: async (job) =>
      canRun(job) ? worker.load({ ...job, gradients: gradientNames(job.layer, job.inputs) }) : undefined,
  };
}

export function pytorchWorker(script: string, threads: number, isa: string | undefined): Worker {
  const env = { OMP_NUM_THREADS: String(threads), MKL_NUM_THREADS: String(threads) };
  return Worker.python(script, threads, { ...env, ...(isa === 'avx2' && HELD_TO_AVX2) });
}

export function pytorch(threads: number, isa: string | undefined): Promise<Pytorch> {
  return contenderOn(pytorchWorker('torch_peer.py', threads, isa));
}

/** Also gives the card's copy bandwidth. */
export async function pytorchOnCuda(threads: number): Promise<{ peer: Contender; peak: Peak }> {
  const env = {
    BENCH_DEVICE: process.env.VISIONOPS_BENCH_TORCH_DEVICE ?? 'cuda',
    BENCH_BURST: String(BURST),
  };
  const worker = Worker.python('torch_peer.py', threads, env);
  return { peer: await contenderOn(worker), peak: { copy: await worker.ask('copy_rate') } };
}
