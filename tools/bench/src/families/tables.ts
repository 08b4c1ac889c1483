import type { Layout } from '@visionops/core';
import { OURS } from '../contenders/ours.js';
import { LAYOUTS } from '../measure.js';
import { groupBy } from '../report/layer-tables.js';
import { figure, type Table, times } from '../report/report.js';
import type { Contest } from '../report/shortfalls.js';
import { geometricMean } from '../statistics.js';
import { COPY, type FamilyMeasurement } from './measure.js';

type Row = Table['rows'][number];

const PEERS = ['PyTorch', 'ORT'];

/** A layer in one layout, or with each side in its better one. A time that nobody has is infinite. */
interface Comparison {
  readonly label: string;
  readonly speedup: number;
  readonly overCopy: number;
}

function fastest({ timings }: FamilyMeasurement, names: readonly string[], layouts = LAYOUTS): number {
  const counted = timings.filter(
    ({ contender, layout }) => names.includes(contender) && layouts.includes(layout),
  );
  return Math.min(...counted.map(({ milliseconds }) => milliseconds));
}

function layoutsOf({ timings }: FamilyMeasurement): Layout[] {
  return [...new Set(timings.map(({ layout }) => layout))];
}

function compare(layer: FamilyMeasurement, layout?: Layout): Comparison {
  const layouts = layout ? [layout] : LAYOUTS;
  const ours = fastest(layer, [OURS], layouts);
  return {
    label: layout && layoutsOf(layer).length > 1 ? `${layer.name} ${layout}` : layer.name,
    speedup: fastest(layer, PEERS, layouts) / ours,
    overCopy: ours / fastest(layer, [COPY]),
  };
}

function cell(value: number, format: (value: number) => string): string | undefined {
  return value > 0 && Number.isFinite(value) ? format(value) : undefined;
}

function layerRows(layer: FamilyMeasurement): Row[] {
  return layoutsOf(layer).map((layout) => {
    const { label, speedup, overCopy } = compare(layer, layout);
    const milliseconds = [OURS, ...PEERS].map((name) => [
      `${name} ms`,
      cell(fastest(layer, [name], [layout]), figure),
    ]);
    return {
      layer: label,
      operator: layer.op,
      ...Object.fromEntries(milliseconds),
      speedup: cell(speedup, times),
      'copy ms': cell(fastest(layer, [COPY]), figure),
      'ours over a copy': cell(overCopy, times),
    };
  });
}

function summaryRow([family, layers]: [string, FamilyMeasurement[]]): Row {
  const each = layers.flatMap((layer) => layoutsOf(layer).map((layout) => compare(layer, layout)));
  const better = layers.map((layer) => compare(layer));
  const meanOf = (group: Comparison[]): string | undefined =>
    cell(geometricMean(group.map(({ speedup }) => speedup)), times);
  const [worst] = each.toSorted((a, b) => a.speedup - b.speedup);
  const [farthest] = each.toSorted((a, b) => b.overCopy - a.overCopy);
  return {
    family,
    'geometric mean': meanOf(each),
    'in the better layout': meanOf(better),
    worst: cell(worst.speedup, (ratio) => `${times(ratio)} ${worst.label}`),
    'most over a copy': cell(farthest.overCopy, (ratio) => `${times(ratio)} ${farthest.label}`),
  };
}

/** Each layer beside its fastest peer, with each side in its better layout. */
export function familyContests(measurements: readonly FamilyMeasurement[]): Contest[] {
  return measurements.map((layer) => {
    const [peer] = PEERS.toSorted((a, b) => fastest(layer, [a]) - fastest(layer, [b]));
    return { name: layer.name, peer, ratio: compare(layer).speedup };
  });
}

/** A table for each family, and then one of them all. */
export function familyTables(measurements: readonly FamilyMeasurement[]): Table[] {
  const families = groupBy(measurements, ({ family }) => family);
  return [
    ...families.map(([family, layers]) => ({ title: `${family} layers`, rows: layers.flatMap(layerRows) })),
    { title: "each family: the fastest peer's time over ours", rows: families.map(summaryRow) },
  ];
}
