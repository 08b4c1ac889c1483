// What the benchmark's card and the profile's share: a button that starts and stops, progress, and a report to copy.
import type { BackendName } from '../../worker/devices.js';
import { describeBackend, statusOf, usableBackends } from '../backends.js';
import { offerCopy } from '../clipboard.js';
import { find, showMessage } from '../dom.js';
import { addJob } from '../jobs.js';
import { type Entry, type Report, showReport, toMarkdown } from './report.js';

/** Shows the figures so far, and what is measured next. `done` runs from 0 to 1. */
export type Progress = (report: Report, next: string, done: number) => void;

/** It returns early once `signal` is aborted. */
export type Measure = (
  backends: readonly BackendName[],
  progress: Progress,
  signal: AbortSignal,
) => Promise<Report>;

/** A column's title. A software adapter's figures are never without that word. */
export function columnOf(backend: BackendName): string {
  return statusOf(backend)?.kind === 'software' ? `${backend} (software)` : backend;
}

/** Each backend with its adapter or threads, or the reason why it has no figures, and the browser. */
export function describeMachine(backends: readonly BackendName[]): Entry[] {
  const named = new Set<BackendName>(['webgpu', 'wasm', ...backends]);
  return [
    ...[...named].map((name): Entry => [`${name}:`, describeBackend(name)]),
    ['Browser:', navigator.userAgent],
  ];
}

/** Gives a function that stops any measuring, and takes the figures away. */
export function offerMeasuring(card: Element, measure: Measure): () => void {
  // It is never disabled, which would take the keyboard's focus from it.
  const button = find('.start', card);
  const label = button.textContent;
  const status = find('[role=status]', card);
  const bar = find<HTMLProgressElement>('progress', card);
  const copy = find('.copy', card);
  const container = find('.report', card);
  let running: AbortController | undefined;
  let isWanted = false;
  let markdown = '';

  const progress: Progress = (report, next, done) => {
    if (running?.signal.aborted) return;
    showReport(container, report);
    status.textContent = `Measuring ${next}…`;
    bar.value = done;
  };

  async function run(signal: AbortSignal): Promise<void> {
    try {
      if (signal.aborted) return;
      const report = await measure(usableBackends(), progress, signal);
      if (!isWanted) return;
      showReport(container, report);
      markdown = toMarkdown(report);
      copy.hidden = false;
    } finally {
      running = undefined;
      button.textContent = label;
      status.textContent = isWanted && signal.aborted ? 'Stopped.' : '';
      bar.hidden = true;
    }
  }

  button.addEventListener('click', () => {
    if (running) {
      status.textContent = 'Stopping…';
      return running.abort();
    }
    if (usableBackends().length === 0)
      return showMessage('No backend has started, so there is nothing to measure.');
    running = new AbortController();
    const { signal } = running;
    isWanted = true;
    button.textContent = 'Stop';
    status.textContent = 'Waiting for other work…';
    Object.assign(bar, { hidden: false, value: 0 });
    copy.hidden = true;
    status.scrollIntoView({ block: 'nearest' });
    addJob(card, () => run(signal));
  });
  offerCopy(card, () => markdown);

  return () => {
    isWanted = false;
    running?.abort();
    container.replaceChildren();
    status.textContent = '';
    copy.hidden = true;
    find('textarea', card).hidden = true;
  };
}
