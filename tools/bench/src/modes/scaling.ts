import type { Device, DType } from '@visionops/core';
import { callFor } from '../contenders/calls.js';
import type { Job } from '../contenders/contender.js';
import { openDevice, prepareOn } from '../contenders/ours.js';
import { describeDevice, disposeAll, upload } from '../device.js';
import { align, batched, conv, deformable, type Layer, pool, shift, transposed } from '../layers/layer.js';
import { describeMachine } from '../machine.js';
import { type Case, casesOf, jobFor, nameOf } from '../measure.js';
import { withProgress } from '../report/progress.js';
import type { Report } from '../report/report.js';
import { type Footprint, type Growth, type LayerScaling, scalingTables } from '../report/scaling-tables.js';
import type { Settings } from '../settings.js';
import { median } from '../statistics.js';
import { race } from '../timing.js';

const TINY_LAYERS = [
  conv('tiny', [1, 4, 4, 4], [4, 4, 3, 3]),
  transposed('tiny', [1, 4, 2, 2], [4, 4, 2, 2]),
  deformable('tiny', [1, 4, 4, 4], [4, 4, 3, 3]),
  pool('tiny', [1, 4, 4, 4], 1, { outputSize: 2, spatialScale: 0.0625 }),
  align('tiny', [1, 4, 4, 4], 1, { outputSize: 2, spatialScale: 0.0625, samplingRatio: 2 }),
  shift('tiny', [2, 4, 4, 4], { segments: 2, shiftRatio: 0.25 }),
];

/** Its column matrix would be 784 MiB. */
const LARGE_DEFORMABLE = deformable(
  'deformable 7x7, [1, 64, 256, 256] to 256',
  [1, 64, 256, 256],
  [256, 64, 7, 7],
  { padding: 3 },
);

/** Microseconds for a call to return and its result to be disposed, without waiting for the work. */
async function enqueueCost(device: Device, layer: Layer): Promise<number> {
  const callsPerBurst = 200;
  const job = jobFor(layer, 'forward');
  const operands = upload(device, job.inputs);
  const call = callFor(job);
  const costs: number[] = [];
  for (let burst = 0; burst < 100; burst++) {
    const start = performance.now();
    for (let i = 0; i < callsPerBurst; i++) disposeAll(call(operands));
    costs.push(((performance.now() - start) * 1000) / callsPerBurst);
    await device.idle();
  }
  disposeAll(operands);
  return median(costs);
}

/** Races the jobs, each on a new device, whose peak is therefore that job's alone. */
async function footprints(
  entries: readonly (readonly [Job, threads: number])[],
  rounds: number,
): Promise<Footprint[]> {
  const devices = await Promise.all(entries.map(([, threads]) => openDevice(threads)));
  try {
    const runners = entries.map(([job], i) => prepareOn(devices[i], job));
    const tensorBytes: number[] = [];
    for (const [i, device] of devices.entries()) {
      const results = Object.values(await runners[i].results());
      tensorBytes.push(
        results.reduce((total, { data }) => total + data.byteLength, device.memory().liveBytes),
      );
    }
    const medians = await race(runners, rounds);
    return devices.map((device, i) => ({
      milliseconds: medians[i],
      peakBytes: device.memory().peakBytes,
      tensorBytes: tensorBytes[i],
    }));
  } finally {
    await Promise.all(devices.map((device) => device.close()));
  }
}

/** `layer` with ten times the input, and ten times the boxes on it. */
function grow(layer: Layer, growth: Growth): Layer {
  const [batch, channels, height, width] = layer.input;
  const grown = batched(layer, 10);
  return growth === 'batch' ? grown : { ...grown, input: [batch, channels, 2 * height, 5 * width] };
}

async function scaleLayer(subject: Case, { threads, rounds }: Settings): Promise<LayerScaling> {
  const { layer, pass } = subject;
  const job = jobFor(layer, pass);
  const variants: Record<string, readonly [Job, number]> = { base: [job, threads] };
  if ('weight' in layer && layer.options.groups === 1 && threads > 1) variants.oneThread = [job, 1];
  for (const growth of ['batch', 'area'] as const)
    variants[growth] = [jobFor(grow(layer, growth), pass), threads];
  const integers: DType[] = layer.op === 'conv2d' && pass === 'forward' ? ['int8', 'int32', 'int64'] : [];
  for (const dtype of ['float16', 'float64', ...integers] as const)
    variants[dtype] = [jobFor(layer, pass, dtype), threads];
  const measured = await footprints(Object.values(variants), rounds);
  return {
    ...subject,
    ...Object.fromEntries(Object.keys(variants).map((name, i) => [name, measured[i]])),
  } as LayerScaling;
}

/** How our time and memory follow threads, sizes and dtypes. */
export async function benchScaling(settings: Settings): Promise<Report> {
  const { threads, layers, passes, rounds } = settings;
  const device = await openDevice(threads);
  const enqueue = await withProgress(
    TINY_LAYERS,
    ({ op }) => `enqueue ${op}`,
    async (layer) => ({ op: layer.op, microseconds: await enqueueCost(device, layer) }),
  );
  const scaled = await withProgress(casesOf(layers, passes), nameOf, (subject) =>
    scaleLayer(subject, settings),
  );
  const hasDeformable = layers.some(({ layer }) => layer.op === 'deformableConv2d');
  const large = await withProgress(
    hasDeformable ? passes : [],
    (pass) => `${LARGE_DEFORMABLE.name} ${pass}`,
    async (pass) => {
      const [footprint] = await footprints([[jobFor(LARGE_DEFORMABLE, pass), threads]], 1);
      return { name: LARGE_DEFORMABLE.name, pass, ...footprint };
    },
  );
  const measurements = { enqueue, layers: scaled, large };
  return {
    context: [`${describeMachine(threads)}; NCHW, medians of ${rounds} rounds`, describeDevice(device)],
    tables: scalingTables(measurements, threads),
    measurements,
    failures: [],
  };
}
