import type { Layer } from '../layers/layer.js';
import { LAYOUTS, type Measurement } from '../measure.js';
import { fastestPeer, ourTime, speedup } from './ratios.js';
import { figure, type Table, times } from './report.js';
import { summaryTables } from './summary-tables.js';

/** Every layer under this ratio is listed, and at least the `LISTED` worst. */
const CLIFF = 0.7;
const LISTED = 10;

const DEFAULTS: Readonly<Record<string, number>> = {
  stride: 1,
  padding: 0,
  dilation: 1,
  groups: 1,
  deformableGroups: 1,
};

function shapeOf(layer: Layer): string {
  const options = Object.entries(layer.options)
    .filter(([name, value]) => [value].flat().some((each) => each !== DEFAULTS[name]))
    .map(([name, value]) => `${name} ${[...new Set([value].flat())].join('x')}`);
  const weight = 'weight' in layer ? [`weight [${layer.weight}]`] : [];
  const boxes = 'boxes' in layer ? [`${layer.boxes} boxes`] : [];
  return [`[${layer.input}]`, ...weight, ...boxes, ...options].join(', ');
}

/** Our time in each layout, beside the fastest peer in that layout, or in NCHW if no peer has the other. */
function contestsOf(measurement: Measurement): { ratio: number; cells: Table['rows'][number] }[] {
  return LAYOUTS.map((layout) => {
    const ours = ourTime(measurement, [layout]);
    const peer = fastestPeer(measurement, [layout]) ?? fastestPeer(measurement);
    const ratio = (peer?.milliseconds ?? Number.POSITIVE_INFINITY) / ours;
    const cells = {
      [`${layout} ms`]: figure(ours),
      [`${layout} peer`]: peer && `${peer.contender} ${figure(peer.milliseconds)}`,
      [`in ${layout}`]: peer && times(ratio),
    };
    return { ratio, cells };
  });
}

/** The layers of a sweep that do worst in either layout, and the summary of all. */
export function sweepTables(measurements: readonly Measurement[]): Table[] {
  const ranked = measurements
    .map((measurement) => {
      const { layer, pass } = measurement;
      const contests = contestsOf(measurement);
      const best = speedup(measurement);
      const facts = {
        case: layer.name,
        operator: layer.op,
        pass,
        layer: shapeOf(layer),
        speedup: best && times(best),
      };
      return {
        worst: Math.min(...contests.map(({ ratio }) => ratio)),
        row: Object.assign(facts, ...contests.map(({ cells }) => cells)),
      };
    })
    .sort((a, b) => a.worst - b.worst);
  const cliffs = ranked.filter(({ worst }) => worst < CLIFF).length;
  const [summary] = summaryTables(measurements);
  return [
    {
      title: `The worst layers: ${cliffs} of ${ranked.length} are under ${CLIFF}x in a layout`,
      rows: ranked.slice(0, Math.max(cliffs, LISTED)).map(({ row }) => row),
    },
    ...(summary ? [summary] : []),
  ];
}
