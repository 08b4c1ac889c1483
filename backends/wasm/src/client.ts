/** The caller's end of the queue: it sends commands in batches, and matches answers to questions. */
import { OpError } from '@visionops/core';
import type { Binary } from './binary.js';
import { connect, type Link } from './link.js';
import type { Command, Question, Report, Totals } from './protocol.js';

/** A batch leaves when the caller's code pauses, or at this length, so that a long loop keeps the workers busy. */
const LONGEST_BATCH = 64;

interface Waiter {
  readonly resolve: (data: ArrayBuffer | undefined) => void;
  readonly reject: (error: OpError) => void;
}

export class Client {
  #link!: Link;
  #batch: Command[] = [];
  #transfer: ArrayBuffer[] = [];
  /** In the order of their questions. */
  readonly #waiters = new Set<Waiter>();
  #lost: OpError | undefined;
  #ending: Promise<unknown> | undefined;
  /** As of the latest answer. */
  totals: Totals = { cachedBytes: 0, peakBytes: 0 };

  static async open(binary: Promise<Binary>, threads: number): Promise<Client> {
    const client = new Client();
    client.#link = await connect(binary, threads, (report) => client.#hear(report));
    return client;
  }

  get facts(): Link['facts'] {
    return this.#link.facts;
  }

  send(command: Command, transfer?: ArrayBuffer): void {
    if (this.#lost) return;
    if (this.#batch.length === 0) queueMicrotask(() => this.flush());
    this.#batch.push(command);
    if (transfer) this.#transfer.push(transfer);
    if (this.#batch.length >= LONGEST_BATCH) this.flush();
  }

  flush(): void {
    if (this.#batch.length === 0) return;
    try {
      this.#link.post(this.#batch, this.#transfer);
    } catch (error) {
      this.#lose(`its commands could not be sent: ${error}`);
    }
    this.#batch = [];
    this.#transfer = [];
  }

  ask(question: Question): Promise<ArrayBuffer | undefined> {
    return new Promise((resolve, reject) => {
      if (this.#lost) return reject(this.#lost);
      // A process stays alive only while something waits, so a script ends without closing its device.
      if (this.#waiters.size === 0) this.#link.keepAlive(true);
      this.#waiters.add({ resolve, reject });
      this.send(question);
    });
  }

  /** Finishes queued work first. */
  async close(): Promise<void> {
    await this.ask(['close']).catch(() => {});
    this.#lose('it is closed');
    await this.#ending;
  }

  #hear(report: Report): void {
    if (report.kind === 'lost') this.#lose(report.reason);
    if (report.kind !== 'answers' || this.#lost) return;
    this.totals = report.totals;
    for (const { data, fault } of report.answers) {
      const [waiter] = this.#waiters;
      this.#waiters.delete(waiter);
      if (fault) waiter.reject(new OpError(fault.code, fault.message));
      else waiter.resolve(data);
    }
    if (this.#waiters.size === 0) this.#link.keepAlive(false);
  }

  #lose(reason: string): void {
    if (this.#lost) return;
    this.#lost = new OpError('DEVICE_LOST', `the wasm device is lost: ${reason}`);
    for (const { reject } of this.#waiters) reject(this.#lost);
    this.#waiters.clear();
    this.#link.keepAlive(true);
    this.#ending = this.#link.end();
  }
}
