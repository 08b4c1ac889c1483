/** Who runs a model, and where. */
import type { Runner } from '../contenders/contender.js';
import { installOnnxruntime } from '../contenders/onnxruntime.js';
import { OPENVINO, startOpenvino } from '../contenders/openvino.js';
import { OURS } from '../contenders/ours.js';
import { DEFAULT_ALLOCATOR, Worker } from '../contenders/worker.js';
import type { Settings } from '../settings.js';
import type { ModelRequest } from './opened.js';
import { Page } from './page.js';

const ONNXRUNTIME = 'onnxruntime';

/** A process or a page that runs one model. */
export interface ModelHost {
  load(request: ModelRequest): Promise<Runner>;
  ask<Value>(question: 'describe' | 'usage'): Promise<Value>;
}

export interface Side {
  readonly name: string;
  /** The best of them counts, for each figure. */
  readonly starts: readonly (() => ModelHost)[];
}

function twice(name: string, start: () => ModelHost): Side {
  return { name, starts: [start, start] };
}

/** The tuned allocator can save a peer time and cost it memory, so it runs with and without. */
function withEachAllocator(name: string, start: (env: NodeJS.ProcessEnv) => Worker): Side {
  return { name, starts: [() => start(DEFAULT_ALLOCATOR), () => start({})] };
}

/** Ours comes first, and runs as it does for a user. */
export function sidesFor({ backend, browser, threads, peers }: Settings): Side[] {
  const node = (script: string, folder: string, env: NodeJS.ProcessEnv): Worker =>
    Worker.node(script, threads, folder, { ...env, BENCH_BACKEND: backend });
  const peerSides = peers.map((peer): Side => {
    if (peer === 'openvino') return withEachAllocator(OPENVINO, (env) => startOpenvino(threads, env));
    const folder = installOnnxruntime(backend === 'wasm' ? 'wasm' : 'cpu');
    return browser
      ? twice(ONNXRUNTIME, () => Page.ofOnnxruntime(browser, threads, folder))
      : withEachAllocator(ONNXRUNTIME, (env) => node('model-onnxruntime.ts', folder, env));
  });
  const ours = (): ModelHost =>
    browser ? Page.ofOurs(browser, threads) : node('model-ours.ts', process.cwd(), DEFAULT_ALLOCATOR);
  return [twice(OURS, ours), ...peerSides];
}
