import { describeMachine } from '../machine.js';
import { findModels } from '../models/folder.js';
import { measureModel, type Timed, type Untimed } from '../models/measure.js';
import { sidesFor } from '../models/sides.js';
import { modelTables } from '../report/model-tables.js';
import { withProgress } from '../report/progress.js';
import type { Report } from '../report/report.js';
import type { Settings } from '../settings.js';

export interface ModelReport extends Report {
  readonly measurements: readonly (Timed | Untimed)[];
}

/** A folder of ONNX models, whole, beside the peers that run them. */
export async function benchModels(settings: Settings): Promise<ModelReport> {
  const { models, threads, rounds } = settings;
  const files = findModels(models.folder, models.filter);
  const sides = sidesFor(settings);
  const outcomes = await withProgress(
    files,
    ({ name }) => name,
    (file) => measureModel(file, sides, models.size, rounds),
  );
  const timed = outcomes.filter((outcome) => 'figures' in outcome);
  const untimed = outcomes.filter((outcome) => 'reason' in outcome);
  const failures = untimed.flatMap(({ name, reason, isFailure }) => (isFailure ? `${name}: ${reason}` : []));
  const descriptions = new Set(timed.flatMap(({ figures }) => figures.map(({ description }) => description)));
  return {
    context: [
      `${describeMachine(threads)}; arrays in and out, medians of ${rounds} rounds`,
      ...(descriptions.size > 0 ? [[...descriptions].join('; ')] : []),
    ],
    tables: modelTables(
      timed,
      untimed.filter(({ isFailure }) => !isFailure),
    ),
    measurements: outcomes,
    failures: timed.length + failures.length > 0 ? failures : ['no model could be timed'],
  };
}
