/** What the page does around its jobs. */
export interface Hooks {
  onBusy(busy: boolean): void;
  afterEach(): Promise<void>;
}

/** Runs jobs one at a time, so that none disturbs another's timing, and skips those that are out of date. */
export class Jobs {
  readonly #waiting = new Map<string, () => Promise<void>>();
  readonly #hooks: Hooks;
  #running = false;

  constructor(hooks: Hooks) {
    this.#hooks = hooks;
  }

  /** Queues `job`, in the place of any that is still waiting under `key`. */
  add(key: string, job: () => Promise<void>): void {
    this.#waiting.set(key, job);
    if (!this.#running) void this.#drain();
  }

  async #drain(): Promise<void> {
    this.#running = true;
    this.#hooks.onBusy(true);
    // A Map's iterator also visits what is added on the way.
    for (const [key, job] of this.#waiting) {
      this.#waiting.delete(key);
      await job().then(this.#hooks.afterEach).catch(reportError);
    }
    this.#running = false;
    this.#hooks.onBusy(false);
  }
}
