/** Starts a device's server: on workers where there are any, and otherwise on the calling thread. */
import type { Binary } from './binary.js';
import { messageOf } from './fault.js';
import type { Command, Report, Role } from './protocol.js';
import { Server } from './server.js';
import { canShareMemory, startThread, type Thread } from './threads.js';

export interface Link {
  /** For `device.info`. */
  readonly facts: Readonly<Record<string, string | number>>;
  post(commands: Command[], transfer: ArrayBuffer[]): void;
  keepAlive(wanted: boolean): void;
  end(): Promise<unknown>;
}

type Listener = (report: Report) => void;

/** Resolves to the memory's limit once `count` threads are ready. All other reports go to `listen`, from then on. */
function awaitReady(count: number, listen: Listener): { ready: Promise<number>; hear: Listener } {
  let hear = listen;
  const ready = new Promise<number>((resolve, reject) => {
    let waiting = count;
    let limit = 0;
    hear = (report) => {
      if (waiting === 0) return listen(report);
      if (report.kind === 'lost') return reject(new Error(report.reason));
      if (report.kind === 'ready') limit ||= report.memoryLimit ?? 0;
      if (--waiting === 0) resolve(limit);
    };
  });
  return { ready, hear };
}

async function onWorkers(binary: Promise<Binary>, wanted: number, listen: Listener): Promise<Link> {
  const count = canShareMemory() ? wanted : 1;
  const { ready, hear } = awaitReady(count, listen);
  const threads: Thread[] = [];
  const end = (): Promise<unknown> => Promise.all(threads.map((thread) => thread.end()));
  const assignRoles = async (): Promise<void> => {
    // They start while the binary loads.
    while (threads.length < count) threads.push(startThread(hear));
    const { module } = await binary;
    const channels = threads.slice(1).map(() => new MessageChannel());
    for (const [i, thread] of threads.entries()) {
      const ports = i === 0 ? channels.map(({ port1 }) => port1) : [channels[i - 1].port2];
      thread.post({ role: i === 0 ? 'leader' : 'helper', module, ports } satisfies Role, ports);
    }
  };
  try {
    const [memoryLimit] = await Promise.all([ready, assignRoles()]);
    for (const thread of threads) thread.keepAlive(false);
    const why = count < wanted && { reason: 'more threads need a page that is cross-origin isolated' };
    const facts = { runsOn: 'workers', threads: count, ...why, memoryLimit };
    return { facts, post: threads[0].post, keepAlive: threads[0].keepAlive, end };
  } catch (error) {
    await end();
    throw error;
  }
}

async function onThisThread({ module }: Binary, reason: string, listen: Listener): Promise<Link> {
  const { ready, hear } = awaitReady(1, listen);
  let server: Server | undefined = await Server.open(module, [], hear);
  return {
    facts: { runsOn: 'calling thread', threads: 1, reason, memoryLimit: await ready },
    post: (commands) => server?.receive(commands),
    keepAlive: () => {},
    end: async () => {
      server = undefined;
    },
  };
}

export async function connect(binary: Promise<Binary>, threads: number, listen: Listener): Promise<Link> {
  try {
    return await onWorkers(binary, threads, listen);
  } catch (error) {
    return onThisThread(await binary, `no worker started: ${messageOf(error)}`, listen);
  }
}
