import type { Remote } from 'comlink';
import type { Measurement } from '../worker/benchmark.js';
import type { Engine } from '../worker/main.js';
import { find, formatFigure } from './dom.js';
import type { Jobs } from './jobs.js';

/** Makes the button fill the table. Each row is a job of its own, so the cards stay live in between. */
export async function offerBenchmark(engine: Remote<Engine>, jobs: Jobs): Promise<void> {
  const names = await engine.layerNames();
  const button = find<HTMLButtonElement>('#benchmark button');
  const rows = find<HTMLTableSectionElement>('#benchmark tbody');

  function queueRow(index: number): void {
    button.disabled = index < names.length;
    if (!button.disabled) return;
    const name = names[index];
    const row = rows.insertRow();
    row.insertCell().textContent = name;
    const status = Object.assign(row.insertCell(), { colSpan: 3, textContent: 'measuring…' });
    jobs.add('benchmark', async () => {
      try {
        for (const words of cellsOf(await engine.benchmark(name))) row.insertCell().textContent = words;
        status.remove();
      } catch (error) {
        Object.assign(status, { role: 'alert', textContent: `Not timed: ${(error as Error).message}` });
      }
      queueRow(index + 1);
    });
  }

  button.disabled = false;
  button.addEventListener('click', () => {
    find('#benchmark table').hidden = false;
    rows.replaceChildren();
    queueRow(0);
  });
}

function cellsOf({ shape, description, milliseconds, perSecond, unit }: Measurement): string[] {
  return [
    `[${shape.join(', ')}], ${description}`,
    `${formatFigure(milliseconds)} ms`,
    `${formatFigure(perSecond)} ${unit}/s`,
  ];
}
