/** Workers, of the web's kind or of Node's. */
import { messageOf } from './fault.js';
import { builtin, installedFile } from './node.js';
import type { Report } from './protocol.js';

export interface Thread {
  post(message: unknown, transfer: (ArrayBuffer | MessagePort)[]): void;
  /** Whether a process with nothing else to do waits for it. */
  keepAlive(wanted: boolean): void;
  end(): unknown;
}

function nodeThread(node: NonNullable<typeof builtin>, listen: (report: Report) => void): Thread {
  // The process's own flags are for its own script: --input-type, for one, refuses a file.
  const worker = new (node('worker_threads').Worker)(installedFile(node, 'worker.js'), { execArgv: [] });
  worker.on('message', listen);
  worker.on('error', (error) => listen({ kind: 'lost', reason: messageOf(error) }));
  worker.on('exit', () => listen({ kind: 'lost', reason: 'a worker has ended' }));
  return {
    post: (message, transfer) => worker.postMessage(message, transfer as ArrayBuffer[]),
    keepAlive: (wanted) => (wanted ? worker.ref() : worker.unref()),
    end: () => worker.terminate(),
  };
}

function webThread(listen: (report: Report) => void): Thread {
  if (typeof Worker === 'undefined') throw new Error('there are no workers here');
  // Bundlers know this form, and no other.
  const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
  worker.onmessage = ({ data }) => listen(data);
  worker.onerror = ({ message }) => listen({ kind: 'lost', reason: message || 'worker.js did not load' });
  return {
    post: (message, transfer) => worker.postMessage(message, transfer),
    keepAlive: () => {},
    end: () => worker.terminate(),
  };
}

export function startThread(listen: (report: Report) => void): Thread {
  return builtin ? nodeThread(builtin, listen) : webThread(listen);
}

export function canShareMemory(): boolean {
  return builtin !== undefined || globalThis.crossOriginIsolated === true;
}

export function coreCount(): number {
  return builtin?.('os').availableParallelism() ?? globalThis.navigator?.hardwareConcurrency ?? 1;
}
