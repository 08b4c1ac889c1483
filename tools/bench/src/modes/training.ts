import type { Device } from '@visionops/core';
import { disagreement } from '../agreement.js';
import { openDevice } from '../contenders/ours.js';
import { pytorchWorker } from '../contenders/pytorch.js';
import type { Worker } from '../contenders/worker.js';
import { describeDevice } from '../device.js';
import { describeMachine } from '../machine.js';
import { LAYOUTS } from '../measure.js';
import { withProgress } from '../report/progress.js';
import { figure, type Report, times } from '../report/report.js';
import type { Settings } from '../settings.js';
import { race } from '../timing.js';
import { OPTIMIZERS, randomProblem, type TrainingJob, trainingRunner } from '../training/resnet.js';

const BATCH = 8;
const SIZE = 224;

interface Outcome extends Pick<TrainingJob, 'optimizer' | 'layout'> {
  /** Ours, and PyTorch's if it ran. */
  readonly milliseconds: readonly number[];
  readonly difference: string | undefined;
}

async function compare(
  job: TrainingJob,
  device: Device,
  pytorch: Worker | undefined,
  rounds: number,
): Promise<Outcome> {
  const runners = [trainingRunner(device, job), ...(pytorch ? [await pytorch.load(job)] : [])];
  const [ours, theirs] = await Promise.all(runners.map((runner) => runner.results()));
  // A turn is one step, and every round counts however long that takes.
  const milliseconds = await race(runners, rounds, 0, Number.POSITIVE_INFINITY);
  for (const runner of runners) await runner.dispose();
  return {
    optimizer: job.optimizer,
    layout: job.layout,
    milliseconds,
    difference: theirs && disagreement(ours, theirs),
  };
}

function rowOf({ optimizer, layout, milliseconds: [ours, theirs] }: Outcome): Record<string, string> {
  const row = { optimizer, layout, 'ours ms': figure(ours) };
  return theirs ? { ...row, 'PyTorch ms': figure(theirs), speedup: times(theirs / ours) } : row;
}

/** A whole training step: forward, loss, backward and update. */
export async function benchTraining({ threads, isa, peers, rounds }: Settings): Promise<Report> {
  const device = await openDevice(threads);
  const pytorch = peers.includes('pytorch') ? pytorchWorker('torch_training.py', threads, isa) : undefined;
  const problem = randomProblem(BATCH, SIZE);
  const jobs = (Object.keys(OPTIMIZERS) as TrainingJob['optimizer'][]).flatMap((optimizer) =>
    LAYOUTS.map((layout) => ({ ...problem, optimizer, layout })),
  );
  const outcomes = await withProgress(
    jobs,
    ({ optimizer, layout }) => `${optimizer} in ${layout}`,
    (job) => compare(job, device, pytorch, rounds),
  );
  const descriptions = [describeDevice(device), await pytorch?.ask('describe')].filter(Boolean);
  await device.close();
  return {
    context: [`${describeMachine(threads)}; float32, medians of ${rounds} rounds`, descriptions.join('; ')],
    tables: [{ title: `A ResNet-18 step on ${BATCH} images of ${SIZE}x${SIZE}`, rows: outcomes.map(rowOf) }],
    measurements: outcomes,
    failures: outcomes.flatMap(({ optimizer, layout, difference }) =>
      difference ? `${optimizer} in ${layout}: we disagree with PyTorch: ${difference}` : [],
    ),
  };
}
