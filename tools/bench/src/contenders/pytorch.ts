import { isPlainConvolution } from '../layers/layer.js';
import type { Contender, Job } from './contender.js';
import { Worker } from './worker.js';

const HELD_TO_AVX2 = {
  ATEN_CPU_CAPABILITY: 'avx2',
  ONEDNN_MAX_CPU_ISA: 'AVX2',
  MKL_ENABLE_INSTRUCTIONS: 'AVX2',
};

/** Not float16: torchvision also computes in it, so its results are not comparable. */
function canRun({ layer, layout, dtype }: Job): boolean {
  return (dtype === 'float32' || dtype === 'float64') && (layout === 'NCHW' || isPlainConvolution(layer.op));
}

export async function pytorch(threads: number, isa: string | undefined): Promise<Contender> {
  const env = { OMP_NUM_THREADS: String(threads), MKL_NUM_THREADS: String(threads) };
  const worker = Worker.python('torch_peer.py', threads, { ...env, ...(isa === 'avx2' && HELD_TO_AVX2) });
  return {
    name: 'PyTorch',
    description: await worker.ask('describe'),
    prepare: async (job) => (canRun(job) ? worker.load(job) : undefined),
  };
}
