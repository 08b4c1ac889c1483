import { createDevice, type Device } from '@visionops/core';
import { cuda } from '@visionops/cuda';
import { wasm } from '@visionops/wasm';
import { webgpu } from '@visionops/webgpu';
import type { Contender } from '../contenders/contender.js';
import { onnxruntime } from '../contenders/onnxruntime.js';
import { openvino } from '../contenders/openvino.js';
import { openDevice, ours, oursWithTransfer } from '../contenders/ours.js';
import { pytorch, pytorchOnCuda } from '../contenders/pytorch.js';
import { describeMachine, measurePeak, type Peak } from '../machine.js';
import { casesOf, type Measurement, measure, nameOf } from '../measure.js';
import { drawChart } from '../report/chart.js';
import { layerTables } from '../report/layer-tables.js';
import { withProgress } from '../report/progress.js';
import { figure, type Report } from '../report/report.js';
import { summaryTables } from '../report/summary-tables.js';
import { sweepTables } from '../report/sweep-tables.js';
import type { BackendName, Settings } from '../settings.js';
import { samplingCosts } from './sampling-cost.js';

/** A sweep looks for large gaps, among many layers. */
const SWEEP_TURN_MS = 10;

interface Field {
  readonly device: Device;
  readonly peers: readonly Contender[];
  readonly peak?: Peak | undefined;
}

const CPU_PEERS = { pytorch, onnxruntime, openvino } as const;

const FIELDS: Record<BackendName, (settings: Settings) => Promise<Field>> = {
  'cpu-native': async ({ peers, threads, isa }) => ({
    device: await openDevice(threads),
    peak: measurePeak(threads, isa),
    peers: await Promise.all(peers.flatMap((name) => (name === 'tfjs' ? [] : CPU_PEERS[name](threads, isa)))),
  }),
  wasm: async ({ peers, threads }) => ({
    device: await createDevice(wasm({ threads })),
    peers: await Promise.all(peers.map(() => onnxruntime(threads, undefined, 'wasm'))),
  }),
  async cuda({ peers, threads }) {
    const device = await createDevice(cuda());
    const torch = peers.length > 0 ? await pytorchOnCuda(threads) : undefined;
    return { device, peers: torch ? [torch.peer] : [], peak: torch?.peak };
  },
  webgpu: async ({ peers, threads }) => ({
    device: await createDevice(webgpu()),
    peers: await Promise.all(peers.map(() => onnxruntime(threads, undefined, 'webgpu'))),
  }),
};

function describePeak({ arithmetic, copy }: Peak): string {
  return `Measured peak: ${arithmetic ? `${figure(arithmetic)} GFLOP/s in float32, ` : ''}${figure(copy)} GB/s read plus written by a copy`;
}

export interface LayerReport extends Report {
  readonly measurements: { readonly peak: Peak | undefined; readonly layers: readonly Measurement[] };
  readonly chart: string;
}

/** Single layers, ours beside the peers. */
export async function benchLayers(settings: Settings): Promise<LayerReport> {
  const { backend, threads, dtype, rounds } = settings;
  const isSweep = settings.mode === 'sweep';
  const { device, peers, peak } = await FIELDS[backend](settings);
  const contenders = [
    ours(device, isSweep),
    ...(peers.length > 0 && !isSweep ? [oursWithTransfer(device)] : []),
    ...peers,
  ];
  const failures: string[] = [];
  const outcomes = await withProgress(casesOf(settings.layers, settings.passes), nameOf, (subject) =>
    measure(subject, contenders, dtype, rounds, isSweep ? SWEEP_TURN_MS : undefined).catch((error: Error) => {
      failures.push(`${nameOf(subject)}: ${error.message}`);
      return [];
    }),
  );
  const measurements = outcomes.flat();
  const sampling = backend === 'webgpu' ? [await samplingCosts(device, settings)] : [];
  await device.close();
  const context = [
    `${describeMachine(threads)}; ${dtype}, medians of ${rounds} rounds`,
    [contenders[0], ...peers].map(({ description }) => description).join('; '),
    ...(peak ? [describePeak(peak)] : []),
  ];
  const names = contenders.map(({ name }) => name);
  return {
    context,
    tables: isSweep
      ? sweepTables(measurements)
      : [...layerTables(measurements, names, peak, dtype), ...summaryTables(measurements), ...sampling],
    measurements: { peak, layers: measurements },
    failures,
    chart: drawChart(measurements, context),
  };
}
