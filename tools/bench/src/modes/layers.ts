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

const PEERS = { pytorch, onnxruntime };

/** Single layers, ours beside the peers. */
export async function benchLayers(settings: Settings): Promise<Report> {
  const { threads, isa, dtype, rounds } = settings;
  const device = await openDevice(threads);
  const peak = measurePeak(threads, isa);
  const peers = await Promise.all(
    settings.peers.filter((name) => name !== 'tfjs').map((name) => PEERS[name](threads, isa)),
  );
  const contenders = [ours(device), ...(peers.length > 0 ? [oursWithTransfer(device)] : []), ...peers];
  const failures: string[] = [];
  const outcomes = await withProgress(casesOf(settings.layers, settings.passes), nameOf, (subject) =>
    measure(subject, contenders, dtype, rounds).catch((error: Error) => {
      failures.push(`${nameOf(subject)}: ${error.message}`);
      return [];
    }),
  );
  const measurements = outcomes.flat();
  const context = [
    `${describeMachine(threads)}; ${dtype}, medians of ${rounds} rounds`,
    [contenders[0], ...peers].map(({ description }) => description).join('; '),
    `Measured peak: ${figure(peak.arithmetic)} GFLOP/s in float32, ${figure(peak.copy)} GB/s read plus written by a copy`,
  ];
  const names = contenders.map(({ name }) => name);
  return {
    context,
    tables: layerTables(measurements, names, peak, dtype),
    measurements: { peak, layers: measurements },
    failures,
    chart: drawChart(measurements, context),
  };
}
