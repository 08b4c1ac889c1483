import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cached, runSetup } from './install.js';

export interface Peak {
  /** float32 multiply-adds, in GFLOP/s. */
  readonly arithmetic?: number;
  /** Bytes read plus bytes written by a copy that is larger than the caches, in GB/s. */
  readonly copy: number;
}

export const ISA_FLAGS = { avx512: ['-mavx512f'], avx2: ['-mavx2', '-mfma'], sse2: [], neon: [] } as const;
export type Isa = keyof typeof ISA_FLAGS;

/** The best that this machine does with `threads` threads and the instruction set `isa`. */
export function measurePeak(threads: number, isa: Isa | undefined): Peak {
  const source = fileURLToPath(new URL('probe.cc', import.meta.url));
  const native = process.arch === 'x64' ? ['-march=native'] : [];
  const flags = ['-std=c++17', '-O2', '-ffp-contract=fast', '-pthread', ...(isa ? ISA_FLAGS[isa] : native)];
  const recipe = [cpus()[0]?.model, ...flags, readFileSync(source, 'utf8')].join('\n');
  const folder = cached(`probe-${isa ?? 'native'}`, recipe, (folder) => {
    const remedy = 'Install a C++ compiler, or name one in CXX.';
    runSetup(process.env.CXX ?? 'c++', [...flags, source, '-o', join(folder, 'probe')], remedy);
  });
  const output = execFileSync(join(folder, 'probe'), [String(threads)], { encoding: 'utf8' });
  const [arithmetic, copy] = output.split(' ').map(Number);
  return { arithmetic, copy };
}

export function describeMachine(threads: number): string {
  const processor = cpus()[0]?.model.trim() ?? process.arch;
  return `${processor}, ${threads} of ${availableParallelism()} hardware threads, Node ${process.versions.node}`;
}
