import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { HostTensors } from '../host-tensor.js';
import type { Usage } from '../models/opened.js';
import { timeCalls } from '../timing.js';
import { decode, encode } from './wire.js';

/** A peer's model, loaded in a Node worker. */
export interface Loaded {
  call(): unknown;
  results(): Promise<HostTensors>;
  dispose(): unknown;
}

/** On Linux a child's `maxRSS` starts at its parent's. */
function peakResidentBytes(): number {
  if (process.platform !== 'linux') return 1024 * process.resourceUsage().maxRSS;
  return 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1]);
}

const [threadCount, packageFolder] = process.argv.slice(2);
export const threads: number = Number(threadCount);
export const isWasm: boolean = process.env.BENCH_BACKEND === 'wasm';
export const isWebGpu: boolean = process.env.BENCH_BACKEND === 'webgpu';
export const requirePeer: <Module>(name: string) => Module = createRequire(
  join(packageFolder, 'package.json'),
);

/** Answers the commands of `Worker.load`'s runners until stdin ends. */
export async function serve<Model>(
  describe: () => string,
  load: (model: Model) => Promise<Loaded>,
): Promise<void> {
  const loaded: Record<number, Loaded> = {};
  let residentBefore = 0;
  let loadMilliseconds = 0;
  const commands: Record<string, (key: number, argument: never) => unknown> = {
    describe,
    load: async (key, model: Model) => {
      residentBefore = process.memoryUsage.rss();
      const start = performance.now();
      loaded[key] = await load(model);
      loadMilliseconds = performance.now() - start;
    },
    usage: (): Usage => ({ loadMilliseconds, peakBytes: peakResidentBytes() - residentBefore }),
    results: (key) => loaded[key].results(),
    time: (key, duration: number) => timeCalls(loaded[key].call, duration),
    dispose: async (key) => {
      await loaded[key].dispose();
      delete loaded[key];
    },
  };
  for await (const line of createInterface({ input: process.stdin })) {
    const [name, key, argument] = decode<[string, number, never]>(line);
    let reply: unknown;
    try {
      reply = { value: await commands[name](key, argument) };
    } catch (error) {
      reply = { error: String(error) };
    }
    process.stdout.write(encode(reply, process.env.BENCH_EXCHANGE as string));
  }
}
