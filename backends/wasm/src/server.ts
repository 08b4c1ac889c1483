/** The in-order queue, on the thread that computes. */
import { reserveMemory } from './binding.js';
import { Engine, type Steps } from './engine.js';
import { Executor } from './executor.js';
import { Fault, messageOf } from './fault.js';
import type { Answer, Command, Report } from './protocol.js';

/** All that 32-bit addresses reach. */
const MOST_MEMORY_BYTES = 2 ** 32;
/** It lets its thread take messages this often, so that it hears a `cancel`, and a page that it runs on can draw. */
const SLICE_MILLISECONDS = 8;

export type Reporter = (report: Report, transfer?: ArrayBuffer[]) => void;

/** A timer would wait 4 ms, and in a hidden tab a second. */
function nextTask(): Promise<unknown> {
  if (globalThis.setImmediate) return new Promise((resolve) => globalThis.setImmediate(resolve));
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(0);
  return new Promise((resolve) => {
    port1.onmessage = resolve;
  }).finally(() => port1.close());
}

export class Server {
  readonly #executor: Executor;
  readonly #engine: Engine;
  readonly #report: Reporter;
  #queue: Command[] = [];
  #answers: Answer[] = [];
  /** Of the replays that have neither ended nor been cancelled. */
  readonly #tickets = new Set<number>();
  /** The first since the last fence. */
  #unreported: Fault | undefined;
  #isBusy = false;

  private constructor(executor: Executor, report: Reporter) {
    this.#executor = executor;
    this.#engine = new Engine(executor);
    this.#report = report;
  }

  static async open(
    module: WebAssembly.Module,
    helpers: readonly MessagePort[],
    report: Reporter,
  ): Promise<Server> {
    const arena = reserveMemory(MOST_MEMORY_BYTES);
    const executor = await Executor.open(module, arena, helpers.length + 1);
    for (const [i, port] of helpers.entries()) port.postMessage(executor.assign(i + 1));
    report({ kind: 'ready', memoryLimit: arena.limit });
    return new Server(executor, report);
  }

  receive(commands: readonly Command[]): void {
    for (const command of commands) {
      if (command[0] === 'replay') this.#tickets.add(command[3]);
      if (command[0] === 'cancel') this.#tickets.delete(command[1]);
      else this.#queue.push(command);
    }
    if (this.#isBusy) return;
    this.#isBusy = true;
    // After a trap it stays busy, and so runs nothing more.
    this.#drain().catch((error: unknown) => this.#report({ kind: 'lost', reason: messageOf(error) }));
  }

  async #drain(): Promise<void> {
    // On the caller's own thread, the call that sent the commands returns first.
    await undefined;
    let deadline = performance.now() + SLICE_MILLISECONDS;
    while (this.#queue.length > 0) {
      const commands = this.#queue.reverse();
      this.#queue = [];
      // Popped, so that an upload's copy is dropped as soon as it has been used.
      for (let command = commands.pop(); command; command = commands.pop()) {
        if (command[0] !== 'read') this.#sendAnswers();
        for (const _ of this.#attempt(command)) {
          if (performance.now() < deadline) continue;
          await nextTask();
          deadline = performance.now() + SLICE_MILLISECONDS;
        }
      }
    }
    this.#sendAnswers();
    this.#isBusy = false;
  }

  *#attempt(command: Command): Steps {
    try {
      yield* this.#execute(command);
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault;
      if (command[0] === 'read' || command[0] === 'time') this.#answers.push({ fault });
      else this.#unreported ??= fault;
    }
  }

  *#execute(command: Command): Steps {
    const engine = this.#engine;
    switch (command[0]) {
      case 'alloc':
        return engine.alloc(command[1], command[2]);
      case 'free':
        return engine.free(command[1]);
      case 'write':
        return engine.write(command[1], command[2]);
      case 'copy':
        return engine.copy(command[1], command[2]);
      case 'clear':
        return engine.clear(command[1]);
      case 'plan':
        return engine.plan(command[1], command[2]);
      case 'sequence':
        return engine.sequence(command[1], command[2]);
      case 'forget':
        return engine.forget(command[1]);
      case 'run':
        engine.run(command[1], command[2]);
        return yield;
      case 'replay':
        return yield* this.#replay(command[1], command[2], command[3]);
      case 'time':
        return this.#answer({ data: this.#time(command[1], command[2]) });
      case 'read':
        return this.#answer({ data: engine.read(command[1]) });
      case 'fence':
        this.#answer(this.#unreported ? { fault: this.#unreported } : {});
        this.#unreported = undefined;
        return;
      case 'close':
        this.#executor.dismissHelpers();
        return this.#answer({});
    }
  }

  *#replay(sequence: number, buffers: readonly number[], ticket: number): Steps {
    try {
      yield* this.#engine.replay(sequence, buffers, () => this.#tickets.has(ticket));
    } finally {
      this.#tickets.delete(ticket);
    }
  }

  /** Each step's milliseconds, as doubles. */
  #time(sequence: number, buffers: readonly number[]): ArrayBuffer {
    const times: number[] = [];
    let start = 0;
    const begin = (): boolean => {
      start = performance.now();
      return true;
    };
    for (const _ of this.#engine.replay(sequence, buffers, begin)) times.push(performance.now() - start);
    return Float64Array.from(times).buffer;
  }

  #answer(answer: Answer): void {
    this.#answers.push(answer);
  }

  #sendAnswers(): void {
    const answers = this.#answers;
    if (answers.length === 0) return;
    this.#answers = [];
    const transfer = answers.flatMap(({ data }) => data ?? []);
    this.#report({ kind: 'answers', answers, totals: this.#executor.heap.totals() }, transfer);
  }
}
