import type { Figures, Timed, Untimed } from '../models/measure.js';
import { geometricMean } from '../statistics.js';
import { groupBy } from './layer-tables.js';
import { figure, spread, type Table, times } from './report.js';

type Row = Table['rows'][number];

/** Less is better in each, so a peer's figure over ours is above 1 where we lead. */
const MEASURES = [
  { key: 'steadyMilliseconds', name: 'steady time', unit: 'ms', size: 1 },
  { key: 'firstMilliseconds', name: 'time to the first result', unit: 'ms', size: 1 },
  { key: 'peakBytes', name: 'peak memory', unit: 'MiB', size: 2 ** 20 },
  { key: 'fetchedBytes', name: 'download, gzipped', unit: 'KB', size: 1000 },
] as const;
type Measure = (typeof MEASURES)[number];

/** A process has no download, and a page does not know its memory. */
export function measuresOf(models: readonly Timed[]): Measure[] {
  return MEASURES.filter(({ key }) => models.every(({ figures }) => figures[0][key] !== undefined));
}

/** Each peer's figure over ours. */
export function ratiosOf(
  { figures: [ours, ...peers] }: Timed,
  { key }: Measure,
): { peer: string; ratio: number }[] {
  return peers.map((theirs) => ({ peer: theirs.side, ratio: Number(theirs[key]) / Number(ours[key]) }));
}

/** For each peer, its ratios on the models that it runs. */
function ratiosByPeer(models: readonly Timed[], measure: Measure): [string, number[]][] {
  const all = models.flatMap((model) => ratiosOf(model, measure));
  return groupBy(all, ({ peer }) => peer).map(([peer, own]) => [peer, own.map(({ ratio }) => ratio)]);
}

function measureTable(models: readonly Timed[], measure: Measure): Table {
  const amount = (figures: Figures): [string, string] => [
    figures.side,
    figure(Number(figures[measure.key]) / measure.size),
  ];
  const byPeer = ratiosByPeer(models, measure);
  // A row's first mention of a column fixes its place, whichever peers run the first model.
  const blanks = Object.fromEntries(byPeer.map(([peer]) => [peer, undefined]));
  const rows = models.map((model): Row => {
    const [ours, ...peers] = model.figures.map(amount);
    return {
      model: model.name,
      input:
        measure === MEASURES[0] ? model.shapes.map((shape) => `[${shape.join(', ')}]`).join(' ') : undefined,
      ...Object.fromEntries([ours]),
      ...blanks,
      ...Object.fromEntries(peers),
      ...Object.fromEntries(
        ratiosOf(model, measure).map(({ peer, ratio }) => [`${peer} / ours`, times(ratio)]),
      ),
    };
  });
  const means = byPeer.map(([peer, ratios]) => [`${peer} / ours`, times(geometricMean(ratios))]);
  const meanRow =
    models.length > 1 && means.length > 0 ? [{ model: 'geometric mean', ...Object.fromEntries(means) }] : [];
  return { title: `${measure.name} (${measure.unit})`, rows: [...rows, ...meanRow] };
}

export function modelTables(timed: readonly Timed[], skipped: readonly Untimed[]): Table[] {
  const absences = timed.flatMap(({ name, absences }) => absences.map((reason) => ({ name, reason })));
  const rows = [...skipped, ...absences].map(({ name, reason }) => ({
    model: name,
    reason: reason.replaceAll('|', '\\|'),
  }));
  const anyModel = timed.slice(0, 1).map((model) => ({ ...model, name: 'any' }));
  const tables = measuresOf(timed).map((measure) =>
    // The download leaves out the model, and so is the same for all.
    measureTable(measure.key === 'fetchedBytes' ? anyModel : timed, measure),
  );
  return [...tables, { title: 'Left out', rows }];
}

/** A model on one thread, and on several. */
interface Runs {
  readonly one: Timed;
  readonly many: Timed;
}

export function pairRuns(alone: readonly Timed[], together: readonly Timed[]): Runs[] {
  return together.flatMap((many) =>
    alone.filter(({ name }) => name === many.name).map((one) => ({ one, many })),
  );
}

/** Each side's steady time on whichever thread count suits it: threads can slow a small model, and so flatter the other side. */
export function onBetterThreads({ one, many }: Runs): Timed {
  const figures = many.figures.map((own) => {
    const alone = one.figures.find(({ side }) => side === own.side) ?? own;
    return { ...own, steadyMilliseconds: Math.min(own.steadyMilliseconds, alone.steadyMilliseconds) };
  });
  return { ...many, figures };
}

/** The steady times of ours and of one peer, on one thread and on `threads`. */
export function threadsTable(alone: readonly Timed[], together: readonly Timed[], threads: number): Table {
  const time = ({ figures }: Timed, side: number): number => figures[side]?.steadyMilliseconds;
  const compared = pairRuns(alone, together).filter(({ one, many }) => time(one, 1) && time(many, 1));
  const lead = (model: Timed): number => time(model, 1) / time(model, 0);
  type Column = [heading: string, format: (value: number) => string, of: (pair: Runs) => number];
  const columns: Column[] = [
    ['ours, 1 thread', figure, ({ one }) => time(one, 0)],
    ['peer, 1 thread', figure, ({ one }) => time(one, 1)],
    ['peer / ours, 1 thread', times, ({ one }) => lead(one)],
    [`ours, ${threads}`, figure, ({ many }) => time(many, 0)],
    [`peer, ${threads}`, figure, ({ many }) => time(many, 1)],
    [`peer / ours, ${threads}`, times, ({ many }) => lead(many)],
    ['peer / ours, best of each', times, (pair) => lead(onBetterThreads(pair))],
    [`ours, 1 / ${threads}`, times, ({ one, many }) => time(one, 0) / time(many, 0)],
  ];
  const rows = compared.map(
    (pair): Row => ({
      model: pair.one.name,
      ...Object.fromEntries(columns.map(([heading, format, of]) => [heading, format(of(pair))])),
    }),
  );
  const means = columns
    .filter(([, format]) => format === times)
    .map(([heading, , of]) => [heading, times(geometricMean(compared.map(of)))]);
  return {
    title: 'steady time (ms)',
    rows: [...rows, { model: 'geometric mean', ...Object.fromEntries(means) }],
  };
}

/** A row for each peer, with each measure's mean and range. */
export function modelOverviewRows(models: readonly Timed[]): Table['rows'] {
  return ratiosByPeer(models, MEASURES[0]).map(([peer, { length }], index) => ({
    'whole models, beside': peer,
    models: String(length),
    ...Object.fromEntries(
      measuresOf(models).map((measure) => [measure.name, spread(ratiosByPeer(models, measure)[index][1])]),
    ),
  }));
}
