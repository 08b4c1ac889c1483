import type { DType } from '@visionops/core';
import { WITH_TRANSFER } from '../contenders/ours.js';
import { isFloat } from '../host-tensor.js';
import { isPlainConvolution } from '../layers/layer.js';
import type { Peak } from '../machine.js';
import { LAYOUTS, type Measurement } from '../measure.js';
import { geometricMean } from '../statistics.js';
import { ourTime, speedup } from './ratios.js';
import { figure, type Table, times } from './report.js';
import type { Targets } from './targets.js';

type Row = Table['rows'][number];

export function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  return [...new Set(items.map(keyOf))].map((key) => [key, items.filter((item) => keyOf(item) === key)]);
}

function rateCells(measurement: Measurement, peak: Peak | undefined, dtype: DType): Row {
  const { work } = measurement;
  const [amount, unit, limit] =
    'bytes' in work
      ? [work.bytes, 'GB/s', peak?.copy]
      : [
          work.flops,
          isFloat(dtype) ? 'GFLOP/s' : 'GOP/s',
          peak?.arithmetic && peak.arithmetic / (dtype === 'float64' ? 2 : 1),
        ];
  const rate = amount / ourTime(measurement) / 1e6;
  return {
    rate: `${figure(rate)} ${unit}`,
    'of peak': limit && isFloat(dtype) ? `${((100 * rate) / limit).toFixed(0)}%` : undefined,
  };
}

function layerRow(
  measurement: Measurement,
  contenders: readonly string[],
  peak: Peak | undefined,
  dtype: DType,
): Row {
  const medians = contenders.flatMap((name) =>
    LAYOUTS.map((layout) => {
      const timing = measurement.timings.find((each) => each.contender === name && each.layout === layout);
      const heading = name === WITH_TRANSFER && layout === 'NCHW' ? '+ transfer' : `${name} ${layout}`;
      return [heading, timing && figure(timing.milliseconds)];
    }),
  );
  const best = speedup(measurement);
  const nchw = isPlainConvolution(measurement.layer.op) ? speedup(measurement, ['NCHW']) : undefined;
  return {
    layer: measurement.layer.name,
    ...Object.fromEntries(medians),
    speedup: best && times(best),
    'in NCHW': nchw && times(nchw),
    ...rateCells(measurement, peak, dtype),
  };
}

/** `measurements` are of one set, pass and operator. */
function summaryRow(measurements: readonly Measurement[], targets: Targets): Row[] {
  const { layer, pass } = measurements[0];
  const ratios = measurements.flatMap((each) => speedup(each) ?? []);
  if (ratios.length === 0) return [];
  const [mean, worst] = [geometricMean(ratios), Math.min(...ratios)];
  const nchw = geometricMean(measurements.flatMap((each) => speedup(each, ['NCHW']) ?? []));
  const row = {
    operator: layer.op,
    pass,
    layers: String(ratios.length),
    'geometric mean': times(mean),
    worst: times(worst),
    'worst layer': measurements.find((each) => speedup(each) === worst)?.layer.name,
    'mean in NCHW': isPlainConvolution(layer.op) ? times(nchw) : undefined,
  };
  const target = targets[layer.op]?.[pass];
  if (!target) return [row];
  const met = mean >= target[0] && worst >= (target[1] ?? 0) ? 'yes' : 'no';
  return [{ ...row, target: target.map((ratio) => `${ratio}x`).join(' / '), met }];
}

/** A table of times for each set and pass, and then each set's summary. */
export function layerTables(
  measurements: readonly Measurement[],
  contenders: readonly string[],
  peak: Peak | undefined,
  dtype: DType,
  targets: Targets = {},
): Table[] {
  const details = groupBy(measurements, ({ set, pass }) => `${set} layers, ${pass}`).map(
    ([title, group]) => ({
      title: `${title} (median ms)`,
      rows: group.map((measurement) => layerRow(measurement, contenders, peak, dtype)),
    }),
  );
  const summaries = groupBy(measurements, ({ set }) => set).map(([set, group]) => ({
    title: `${set} layers: the fastest peer's time over ours`,
    rows: groupBy(group, ({ layer, pass }) => `${layer.op} ${pass}`).flatMap(([, same]) =>
      summaryRow(same, set === 'standard' ? targets : {}),
    ),
  }));
  return [...details, ...summaries];
}
