/** The rows of the README's one table of speed: the work, the peer, forward and backward. */
import type { Measurement } from '../measure.js';
import type { Timed } from '../models/measure.js';
import { modelOverviewRows } from '../report/model-tables.js';
import { overviewRows } from '../report/summary-tables.js';

export function modelHeadlines(models: readonly Timed[], where: string): string[][] {
  return modelOverviewRows(models).flatMap((row) => [
    [`whole models ${where}`, row['whole models, beside'] ?? '', row['steady time'] ?? '', ''],
    [
      `… their first result ${where}`,
      row['whole models, beside'] ?? '',
      row['time to the first result'] ?? '',
      '',
    ],
  ]);
}

export function layerHeadlines(layers: readonly Measurement[]): string[][] {
  return overviewRows(layers).map(({ operator = '', forward = '', backward = '' }) => [
    operator,
    'the fastest peer',
    forward,
    backward,
  ]);
}
