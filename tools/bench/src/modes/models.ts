import { installOnnxruntime } from '../contenders/onnxruntime.js';
import { describeMachine } from '../machine.js';
import { findModels } from '../models/folder.js';
import {
  type Figures,
  measureModel,
  onnxruntimeSide,
  ourSide,
  type Timed,
  type Untimed,
} from '../models/measure.js';
import { withProgress } from '../report/progress.js';
import { figure, type Report, type Table, times } from '../report/report.js';
import type { Settings } from '../settings.js';
import { geometricMean } from '../statistics.js';

type Amounts = Omit<Figures, 'description'>;

/** Each ratio is onnxruntime's figure over ours, so more than 1 is in our favour. */
const COLUMNS = [
  { key: 'steadyMilliseconds', heading: 'ms', ratio: 'speedup', unit: 1 },
  { key: 'firstMilliseconds', heading: 'first ms', ratio: 'sooner', unit: 1 },
  { key: 'peakBytes', heading: 'MiB', ratio: 'smaller', unit: 2 ** 20 },
] as const;

function cellsOf([ours, theirs]: readonly Amounts[]): Table['rows'][number] {
  const cells = COLUMNS.flatMap(({ key, heading, ratio, unit }) => [
    [heading, figure(ours[key] / unit)],
    [`ORT ${heading}`, theirs && figure(theirs[key] / unit)],
    [ratio, theirs && times(theirs[key] / ours[key])],
  ]);
  return Object.fromEntries(cells);
}

function meansOf(models: readonly Timed[]): Amounts[] {
  return models[0].figures.map((_, side) => {
    const mean = (key: keyof Amounts): number =>
      geometricMean(models.map(({ figures }) => figures[side][key]));
    return Object.fromEntries(COLUMNS.map(({ key }) => [key, mean(key)])) as Amounts;
  });
}

export function modelTables(timed: readonly Timed[], skipped: readonly Untimed[]): Table[] {
  const rows = timed.map(({ name, shapes, figures }) => ({
    model: name,
    input: shapes.map((shape) => `[${shape.join(', ')}]`).join(' '),
    ...cellsOf(figures),
  }));
  const means = timed.length > 1 ? [{ model: 'geometric mean', ...cellsOf(meansOf(timed)) }] : [];
  return [
    { title: 'Steady time, time to the first result, and peak memory', rows: [...rows, ...means] },
    {
      title: 'Skipped',
      rows: skipped.map(({ name, reason }) => ({ model: name, reason: reason.replaceAll('|', '\\|') })),
    },
  ];
}

/** A folder of ONNX models, whole, beside onnxruntime. */
export async function benchModels({ models, threads, peers, rounds }: Settings): Promise<Report> {
  const files = findModels(models.folder, models.filter);
  const sides = [ourSide(threads), ...peers.map(() => onnxruntimeSide(threads, installOnnxruntime()))];
  const outcomes = await withProgress(
    files,
    ({ name }) => name,
    (file) => measureModel(file, sides, models.size, rounds),
  );
  const timed = outcomes.filter((outcome) => 'figures' in outcome);
  const untimed = outcomes.filter((outcome) => 'reason' in outcome);
  const failures = untimed.flatMap(({ name, reason, isFailure }) => (isFailure ? `${name}: ${reason}` : []));
  return {
    context: [
      `${describeMachine(threads)}; arrays in and out, medians of ${rounds} rounds`,
      ...timed.slice(0, 1).map(({ figures }) => figures.map(({ description }) => description).join('; ')),
    ],
    tables: modelTables(
      timed,
      untimed.filter(({ isFailure }) => !isFailure),
    ),
    measurements: outcomes,
    failures: timed.length + failures.length > 0 ? failures : ['no model could be timed'],
  };
}
