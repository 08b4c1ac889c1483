/** Each operator's speedups in a line, and the layers that stand far from the rest. */
import { isPlainConvolution } from '../layers/layer.js';
import type { Measurement } from '../measure.js';
import { geometricMean } from '../statistics.js';
import { groupBy } from './layer-tables.js';
import { speedup } from './ratios.js';
import { spread, type Table, times } from './report.js';

/** Winograd alone sets a layer about 2x from its neighbours. Beyond this, one side has usually fallen off a cliff. */
const OUTLIER_FACTOR = 2.5;

interface Ranked extends Measurement {
  readonly ratio: number;
  /** The median ratio of its operator and pass. Of two in the middle it is the lower, which flatters us less. */
  readonly usual: number;
}

const isHigh = ({ ratio, usual }: Ranked): boolean => ratio > usual * OUTLIER_FACTOR;
const isLow = ({ ratio, usual }: Ranked): boolean => ratio < usual / OUTLIER_FACTOR;
const ratiosOf = (group: readonly Ranked[]): number[] => group.map(({ ratio }) => ratio);

/** The measurements that have a peer, in groups of one operator and pass. */
function rank(measurements: readonly Measurement[]): Ranked[][] {
  const compared = measurements.flatMap((measurement) => {
    const ratio = speedup(measurement);
    return ratio ? [{ ...measurement, ratio }] : [];
  });
  return groupBy(compared, ({ layer, pass }) => `${layer.op} ${pass}`).map(([, group]) => {
    const sorted = group.map(({ ratio }) => ratio).sort((a, b) => a - b);
    const usual = sorted[(sorted.length - 1) >> 1];
    return group.map((each) => ({ ...each, usual }));
  });
}

function summaryRow(group: readonly Ranked[]): Table['rows'][number] {
  const { layer, pass } = group[0];
  const [worst] = group.toSorted((a, b) => a.ratio - b.ratio);
  const ordinary = group.filter((each) => !isHigh(each));
  const nchw = geometricMean(group.flatMap((each) => speedup(each, ['NCHW']) ?? []));
  return {
    operator: layer.op,
    pass,
    layers: String(group.length),
    'geometric mean': times(geometricMean(ratiosOf(group))),
    'without high outliers': group.some(isHigh) ? times(geometricMean(ratiosOf(ordinary))) : undefined,
    worst: times(worst.ratio),
    'worst layer': worst.layer.name,
    'mean in NCHW': isPlainConvolution(layer.op) ? times(nchw) : undefined,
  };
}

function outlierRow({ layer, pass, ratio, usual }: Ranked): Table['rows'][number] {
  return { layer: layer.name, pass, speedup: times(ratio), 'usual for its operator': times(usual) };
}

/** Each set's summary and outliers. */
export function summaryTables(measurements: readonly Measurement[]): Table[] {
  return groupBy(measurements, ({ set }) => set).flatMap(([set, members]) => {
    const groups = rank(members);
    const outliers = groups.flat().filter((each) => isHigh(each) || isLow(each));
    return [
      { title: `${set} layers: the fastest peer's time over ours`, rows: groups.map(summaryRow) },
      {
        title: `${set} layers: outliers, over ${OUTLIER_FACTOR}x from the usual`,
        rows: outliers.map(outlierRow),
      },
    ];
  });
}

/** A row for each operator, with each pass's mean and range. High outliers are left out. */
export function overviewRows(measurements: readonly Measurement[]): Table['rows'] {
  const cell = (group: readonly Ranked[]): [string, string] => [
    group[0].pass,
    spread(ratiosOf(group.filter((each) => !isHigh(each)))),
  ];
  return groupBy(rank(measurements), ([{ layer }]) => layer.op).map(([op, passes]) => ({
    operator: `\`${op}\``,
    ...Object.fromEntries(passes.map(cell)),
  }));
}
