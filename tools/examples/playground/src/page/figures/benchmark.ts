// A layer for each operator, on every backend.
import type { Measurement } from '../../worker/benchmark.js';
import type { BackendName } from '../../worker/devices.js';
import { statusOf } from '../backends.js';
import { find } from '../dom.js';
import { engine } from '../engine.js';
import { attempt } from '../fallback.js';
import { formatFigure, formatTime, reasonOf } from '../format.js';
import { columnOf, describeMachine, offerMeasuring, type Progress } from './measuring.js';
import type { Cell, Entry, Report } from './report.js';

/** Of the feature maps. The large ones would take a software adapter or the reference backend minutes. */
const SIDES = { large: 128, small: 16 };

function cellOf({ milliseconds, perSecond, unit }: Measurement): Cell {
  return { text: formatTime(milliseconds), aside: `${formatFigure(perSecond)} ${unit}/s` };
}

async function benchmark(
  backends: readonly BackendName[],
  progress: Progress,
  signal: AbortSignal,
): Promise<Report> {
  const isSlow = backends.some(
    (backend) => backend === 'reference' || statusOf(backend)?.kind === 'software',
  );
  const side = isSlow ? SIDES.small : SIDES.large;
  const layers = await engine.layerNames();
  const rows = layers.map((layer): Cell[] => [{ text: layer }, ...backends.map(() => ({ text: '–' }))]);
  const failures: Entry[] = [];
  const report: Report = {
    title: 'visionops benchmark: one call of a float32 layer',
    setting: describeMachine(backends),
    head: ['Layer', ...backends.map(columnOf)],
    rows,
    failures,
    lists: [],
  };

  for (const [row, layer] of layers.entries()) {
    for (const [column, backend] of backends.entries()) {
      if (signal.aborted) return report;
      progress(report, `${layer} on ${backend}`, (row + column / backends.length) / layers.length);
      try {
        const measured = await attempt(backend, () => engine.benchmark(backend, layer, side));
        rows[row][0] = { text: layer, aside: `[${measured.shape.join(', ')}], ${measured.description}` };
        rows[row][1 + column] = cellOf(measured);
      } catch (error) {
        rows[row][1 + column] = { text: 'failed' };
        failures.push([`${layer} was not timed on ${backend}:`, reasonOf(error)]);
      }
    }
  }
  return report;
}

export function offerBenchmark(): void {
  offerMeasuring(find('#benchmark'), benchmark);
}
