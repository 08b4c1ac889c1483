import type { DType } from '@visionops/core';
import { WITH_TRANSFER } from '../contenders/ours.js';
import { isFloat } from '../host-tensor.js';
import { isPlainConvolution } from '../layers/layer.js';
import type { Peak } from '../machine.js';
import { LAYOUTS, type Measurement } from '../measure.js';
import { ourTime, speedup } from './ratios.js';
import { figure, type Table, times } from './report.js';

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

/** A table of times for each set and pass. */
export function layerTables(
  measurements: readonly Measurement[],
  contenders: readonly string[],
  peak: Peak | undefined,
  dtype: DType,
): Table[] {
  return groupBy(measurements, ({ set, pass }) => `${set} layers, ${pass}`).map(([title, group]) => ({
    title: `${title} (median ms)`,
    rows: group.map((measurement) => layerRow(measurement, contenders, peak, dtype)),
  }));
}
