import type { BackendName } from '../worker/devices.js';
import { rankedBackends } from './backends.js';
import { find } from './dom.js';
import { type Outcome, wasStopped, withFallback } from './fallback.js';
import { reasonOf } from './format.js';
import { addJob } from './jobs.js';

export interface Work<T> {
  compute(backend: BackendName): Promise<T>;
  /** Fills the card, and gives the figures for its header. */
  show(outcome: Outcome<T>): string;
  /** What to say after the reason for a failure. */
  readonly advice?: string;
}

/** Sets the three lines that every card has. Those left out are emptied. */
export function caption(card: Element, { figures = '', notice = '', failure = '' } = {}): void {
  find('.note', card).textContent = figures;
  find(':scope > .notice', card).textContent = notice;
  find('[role=alert]', card).textContent = failure;
}

/** Queues the redrawing of `card`, unless no backend has started yet. */
export function redraw<T>(card: Element, { compute, show, advice = '' }: Work<T>): void {
  if (rankedBackends().length === 0) return;
  addJob(card, async () => {
    try {
      const outcome = await withFallback(compute);
      caption(card, { figures: show(outcome), notice: outcome.notice });
    } catch (error) {
      if (!wasStopped(error)) caption(card, { failure: `This failed: ${reasonOf(error)}. ${advice}`.trim() });
    }
  });
}
