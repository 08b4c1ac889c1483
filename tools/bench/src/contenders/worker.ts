import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { mapValues } from '../host-tensor.js';
import { installPython } from '../install.js';
import { decode, encode } from '../workers/wire.js';
import type { Runner } from './contender.js';

/** glibc keeps freed memory and backs it with huge pages, so that no peer pays page faults in every call. */
const TUNED_ALLOCATOR = {
  MALLOC_MMAP_MAX_: '0',
  MALLOC_TRIM_THRESHOLD_: String(2 ** 32),
  GLIBC_TUNABLES: 'glibc.malloc.hugetlb=1',
};

/** An environment that undoes that. */
export const DEFAULT_ALLOCATOR: NodeJS.ProcessEnv = mapValues(TUNED_ALLOCATOR, () => undefined);

/** A worker has died, where another error is its answer to a request. */
export class WorkerEnded extends Error {}

const running = new Set<Worker>();

/** A child process that is suspended between requests, so that its spinning threads take nobody's cores. */
export class Worker {
  readonly #script: string;
  readonly #folder: string = mkdtempSync(join(tmpdir(), 'visionops-bench-'));
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #replies: AsyncIterator<string>;
  #failure = 'see its output above';
  #loads = 0;

  static python(script: string, threads: number, env: NodeJS.ProcessEnv = {}): Worker {
    return new Worker([installPython()], script, [String(threads)], env);
  }

  static node(script: string, threads: number, packageFolder: string, env: NodeJS.ProcessEnv = {}): Worker {
    return new Worker([process.execPath, ...process.execArgv], script, [String(threads), packageFolder], env);
  }

  /** A suspended child would never see its stdin close, so this must run before the benchmark exits. */
  static stopAll(): void {
    for (const worker of running) {
      worker.#signal('SIGKILL');
      rmSync(worker.#folder, { recursive: true, force: true });
    }
    running.clear();
  }

  private constructor([command, ...flags]: string[], script: string, args: string[], env: NodeJS.ProcessEnv) {
    this.#script = script;
    const path = fileURLToPath(new URL(`../workers/${script}`, import.meta.url));
    this.#child = spawn(command, [...flags, path, ...args], {
      stdio: ['pipe', 'pipe', 'inherit'],
      env: { ...TUNED_ALLOCATOR, ...process.env, ...env, BENCH_EXCHANGE: this.#folder },
    });
    this.#child.on('error', (error) => {
      this.#failure = error.message;
    });
    // A broken pipe is reported by `ask`, as a missing reply.
    this.#child.stdin.on('error', () => {});
    this.#replies = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
    running.add(this);
  }

  async ask<Value>(...request: [command: string, ...args: unknown[]]): Promise<Value> {
    const line = encode(request, this.#folder);
    this.#signal('SIGCONT');
    this.#child.stdin.write(line);
    const reply = await this.#replies.next();
    if (reply.done) throw new WorkerEnded(`${this.#script} is not running: ${this.#failure}`);
    this.#signal('SIGSTOP');
    const { value, error } = decode<{ value: Value; error?: string }>(reply.value);
    if (error) throw new Error(`${this.#script}: ${error}`);
    return value;
  }

  async load(model: unknown): Promise<Runner> {
    const key = this.#loads++;
    await this.ask('load', key, model);
    return {
      results: () => this.ask('results', key),
      time: (duration) => this.ask('time', key, duration),
      dispose: () => this.ask('dispose', key),
    };
  }

  #signal(signal: NodeJS.Signals): void {
    // A child that failed to start has no id, and the signal must not reach the whole process group instead.
    if (this.#child.pid !== undefined) this.#child.kill(signal);
  }
}
