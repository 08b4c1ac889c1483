import type { Pass } from '../contenders/contender.js';
import type { Measurement } from '../measure.js';
import { groupBy } from './layer-tables.js';
import { speedup } from './ratios.js';
import { times } from './report.js';

const WIDTH = 920;
const MARGIN = 20;
const LABEL_WIDTH = 190;
const PANEL_GAP = 24;
const ROW = 18;
const TOP = 84;
const COLORS = {
  forward: '#1f6fb2',
  backward: '#12876f',
  behind: '#c9451d',
  grid: '#e3e6ea',
  quiet: '#59636e',
};

type Attributes = Readonly<Record<string, string | number>>;

function element(name: string, attributes: Attributes, content = ''): string {
  const pairs = Object.entries(attributes).map(
    ([key, value]) => `${key}="${typeof value === 'number' ? Number(value.toFixed(1)) : value}"`,
  );
  return `<${name} ${pairs.join(' ')}>${content}</${name}>`;
}

function text(x: number, y: number, words: string, style: Attributes = {}): string {
  return element(
    'text',
    { x, y, ...style },
    words.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`),
  );
}

/** An operator's heading, or a layer with its passes. */
interface Line {
  readonly label: string;
  readonly y: number;
  readonly measurements?: readonly Measurement[];
}

function layOut(measurements: readonly Measurement[]): Line[] {
  const groups = groupBy(measurements, ({ set, layer }) =>
    set === 'standard' ? layer.op : `${layer.op}, ${set}`,
  );
  return groups
    .flatMap(([heading, group]) => [
      { label: heading },
      ...groupBy(group, ({ layer }) => layer.name).map(([label, measurements]) => ({ label, measurements })),
    ])
    .map((line, index) => ({ ...line, y: TOP + (index + 0.5) * ROW }));
}

/** One pass's bars, which grow from 1x on a logarithmic axis that spans `ratios`. */
function panel(
  pass: Pass,
  lines: readonly Line[],
  ratios: readonly number[],
  left: number,
  width: number,
): string[] {
  const low = Math.min(0.5, ...ratios) / 1.1;
  const high = Math.max(2, ...ratios);
  const valueWidth = 44;
  const xOf = (ratio: number): number =>
    left + ((width - valueWidth) * Math.log(ratio / low)) / Math.log(high / low);
  const bottom = TOP + lines.length * ROW;
  const steps = high / low > 500 ? [1] : [1, 2, 5];
  const ticks = [1e-4, 1e-3, 0.01, 0.1, 1, 10, 100, 1000].flatMap((decade) =>
    steps.map((step) => step * decade),
  );
  const grid = ticks
    .filter((tick) => tick >= low && tick <= high)
    .flatMap((tick) => [
      element('line', {
        x1: xOf(tick),
        x2: xOf(tick),
        y1: TOP,
        y2: bottom,
        stroke: tick === 1 ? '#1f2328' : COLORS.grid,
      }),
      ...[TOP - 6, bottom + 14].map((y) =>
        text(xOf(tick), y, `${tick}x`, { 'text-anchor': 'middle', 'font-size': 11, fill: COLORS.quiet }),
      ),
    ]);
  const bars = lines.flatMap(({ y, measurements }) => {
    const measurement = measurements?.find((each) => each.pass === pass);
    const ratio = measurement && speedup(measurement);
    if (!ratio) return [];
    const [start, end] = [xOf(Math.min(ratio, 1)), xOf(Math.max(ratio, 1))];
    const fill = ratio < 1 ? COLORS.behind : COLORS[pass];
    return [
      element('rect', { x: start, y: y - 6, width: end - start, height: 12, fill }),
      text(end + 4, y + 4, times(ratio), { 'font-size': 11, fill }),
    ];
  });
  return [
    text(left, TOP - 26, pass, { 'font-weight': 'bold', 'font-size': 14, fill: COLORS[pass] }),
    ...grid,
    ...bars,
  ];
}

/** An SVG of each layer's speed over the fastest peer, above the lines of `caption`. */
export function drawChart(measurements: readonly Measurement[], caption: readonly string[]): string {
  const lines = layOut(measurements);
  const ratios = measurements.flatMap((measurement) => speedup(measurement) ?? []);
  const passes = [...new Set(measurements.map(({ pass }) => pass))];
  const pitch = (WIDTH - 2 * MARGIN - LABEL_WIDTH + PANEL_GAP) / passes.length;
  const captionTop = TOP + lines.length * ROW + 42;
  const height = captionTop + caption.length * 16;
  const parts = [
    element('rect', { width: WIDTH, height, fill: '#ffffff' }),
    text(MARGIN, 30, 'Speed of visionops over the fastest peer', { 'font-size': 17, 'font-weight': 'bold' }),
    ...lines.map(({ label, y, measurements }) =>
      measurements ? text(MARGIN + 12, y + 4, label) : text(MARGIN, y + 5, label, { 'font-weight': 'bold' }),
    ),
    ...passes.flatMap((pass, i) =>
      panel(pass, lines, ratios, MARGIN + LABEL_WIDTH + i * pitch, pitch - PANEL_GAP),
    ),
    ...caption.map((line, i) =>
      text(MARGIN, captionTop + i * 16, line, { 'font-size': 11, fill: COLORS.quiet }),
    ),
  ];
  const frame = {
    xmlns: 'http://www.w3.org/2000/svg',
    width: WIDTH,
    height,
    viewBox: `0 0 ${WIDTH} ${height}`,
  };
  const font = { 'font-family': 'Helvetica, Arial, sans-serif', 'font-size': 12, fill: '#1f2328' };
  return `${element('svg', { ...frame, ...font }, `\n${parts.join('\n')}\n`)}\n`;
}
