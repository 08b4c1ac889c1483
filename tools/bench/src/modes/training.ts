import type { Device } from '@visionops/core';
import { disagreement } from '../agreement.js';
import { OURS, openDevice } from '../contenders/ours.js';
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
/** PyTorch's ways to run a step, and whether each is compiled. */
const PEERS = { PyTorch: false, 'torch.compile': true };

interface Outcome extends Pick<TrainingJob, 'optimizer' | 'layout'> {
  /** By contender, ours first. */
  readonly milliseconds: Readonly<Record<string, number>>;
  readonly failures: readonly string[];
}

async function compare(
  job: TrainingJob,
  device: Device,
  pytorch: Worker | undefined,
  rounds: number,
): Promise<Outcome> {
  const { optimizer, layout } = job;
  const runners = new Map([[OURS, trainingRunner(device, job)]]);
  const expected = (await runners.get(OURS)?.results()) ?? {};
  const failures: string[] = [];
  for (const [name, compiled] of Object.entries(PEERS)) {
    const runner = await pytorch?.load({ ...job, compiled });
    if (!runner) continue;
    const difference = disagreement(await runner.results(), expected);
    if (difference) failures.push(`${optimizer} in ${layout}: ${name} disagrees with ours: ${difference}`);
    runners.set(name, runner);
  }
  const medians = await race([...runners.values()], rounds, 0, Number.POSITIVE_INFINITY);
  for (const runner of runners.values()) await runner.dispose();
  const milliseconds = Object.fromEntries([...runners.keys()].map((name, i) => [name, medians[i]]));
  return { optimizer, layout, milliseconds, failures };
}

function rowOf({ optimizer, layout, milliseconds }: Outcome): Record<string, string | undefined> {
  const [ours, ...peers] = Object.values(milliseconds);
  const cells = Object.entries(milliseconds).map(([name, time]) => [`${name} ms`, figure(time)]);
  const speedup = peers.length > 0 ? times(Math.min(...peers) / ours) : undefined;
  return { optimizer, layout, ...Object.fromEntries(cells), speedup };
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
    failures: outcomes.flatMap(({ failures }) => failures),
  };
}
