import { createDevice } from '@visionops/core';
import { webgpu } from '@visionops/webgpu';
import type { Contender } from '../contenders/contender.js';
import { onnxruntime } from '../contenders/onnxruntime.js';
import { openDevice, ours, oursWithTransfer } from '../contenders/ours.js';
import { pytorch } from '../contenders/pytorch.js';
import { describeMachine, measurePeak } from '../machine.js';
import { casesOf, measure, nameOf } from '../measure.js';
import { drawChart } from '../report/chart.js';
import { layerTables } from '../report/layer-tables.js';
import { withProgress } from '../report/progress.js';
import { figure, type Report } from '../report/report.js';
import type { Settings } from '../settings.js';
import { samplingCosts } from './sampling-cost.js';

function startPeers({ backend, peers, threads, isa }: Settings): Promise<Contender[]> {
  const provider = backend === 'webgpu' ? backend : 'cpu';
  return Promise.all(
    peers.map((name) => (name === 'pytorch' ? pytorch(threads, isa) : onnxruntime(threads, isa, provider))),
  );
}

/** Single layers, ours beside the peers. */
export async function benchLayers(settings: Settings): Promise<Report> {
  const { threads, isa, dtype, rounds } = settings;
  const onGpu = settings.backend === 'webgpu';
  const device = await (onGpu ? createDevice(webgpu()) : openDevice(threads));
  const peak = onGpu ? undefined : measurePeak(threads, isa);
  const peers = await startPeers(settings);
  const contenders = [ours(device), ...(peers.length > 0 ? [oursWithTransfer(device)] : []), ...peers];
  const failures: string[] = [];
  const outcomes = await withProgress(casesOf(settings.layers, settings.passes), nameOf, (subject) =>
    measure(subject, contenders, dtype, rounds).catch((error: Error) => {
      failures.push(`${nameOf(subject)}: ${error.message}`);
      return [];
    }),
  );
  const measurements = outcomes.flat();
  const sampling = onGpu ? [await samplingCosts(device, settings)] : [];
  await device.close();
  const context = [
    `${describeMachine(threads)}; ${dtype}, medians of ${rounds} rounds`,
    [contenders[0], ...peers].map(({ description }) => description).join('; '),
    ...(peak
      ? [
          `Measured peak: ${figure(peak.arithmetic)} GFLOP/s in float32, ${figure(peak.copy)} GB/s read plus written by a copy`,
        ]
      : []),
  ];
  const names = contenders.map(({ name }) => name);
  return {
    context,
    tables: [...layerTables(measurements, names, peak, dtype), ...sampling],
    measurements: { peak, layers: measurements },
    failures,
    chart: drawChart(measurements, context),
  };
}
