import { expect, test } from 'vitest';
import { OURS, WITH_TRANSFER } from '../src/contenders/ours.js';
import { conv, deformable, type Layer } from '../src/layers/layer.js';
import { LAYOUTS, type Measurement } from '../src/measure.js';
import { drawChart } from '../src/report/chart.js';
import { layerTables } from '../src/report/layer-tables.js';
import { speedup } from '../src/report/ratios.js';
import { formatReport } from '../src/report/report.js';
import { overviewRows, summaryTables } from '../src/report/summary-tables.js';

const SIZES = [1, 1, 1, 1] as const;
const plain = (name: string) => conv(name, SIZES, SIZES);

/** Each contender's milliseconds are given for NCHW, then NHWC. */
function measured(layer: Layer, times: Record<string, number[]>): Measurement {
  const timings = Object.entries(times).flatMap(([contender, each]) =>
    each.map((milliseconds, i) => ({ contender, layout: LAYOUTS[i], milliseconds })),
  );
  return { set: 'standard', layer, pass: 'forward', work: { flops: 1e8 }, timings };
}

test("the ratio is the fastest peer's time over ours, in the layouts that count", () => {
  const times = { [OURS]: [4, 2], [WITH_TRANSFER]: [1], slow: [9, 9], fast: [5, 6] };
  expect(speedup(measured(plain('a'), times))).toBe(2.5);
  expect(speedup(measured(plain('a'), times), ['NCHW'])).toBe(1.25);
  expect(speedup(measured(deformable('a', SIZES, SIZES), times))).toBe(1.25);
  expect(speedup(measured(plain('a'), { [OURS]: [4], [WITH_TRANSFER]: [5] }))).toBeUndefined();
});

test('the tables give rates, the geometric mean and the worst layer', () => {
  const layers = [
    measured(plain('ahead'), { [OURS]: [2], peer: [16] }),
    measured(plain('behind'), { [OURS]: [2], peer: [1] }),
  ];
  const [details] = layerTables(layers, [OURS, 'peer'], { arithmetic: 200, copy: 10 }, 'float32');
  const [summary] = summaryTables(layers);
  expect(details.rows[0]).toMatchObject({ speedup: '8.00x', rate: '50.0 GFLOP/s', 'of peak': '25%' });
  expect(summary.rows).toMatchObject([
    { 'geometric mean': '2.00x', worst: '0.50x', 'worst layer': 'behind' },
  ]);
});

test('a ratio far from its neighbours is flagged, and only a low one counts in the overview', () => {
  const ratios = { low: 0.25, a: 1, b: 2, c: 2, high: 32 };
  const layers = Object.entries(ratios).map(([name, ratio]) =>
    measured(plain(name), { [OURS]: [1], peer: [ratio] }),
  );
  const unrelated = measured(deformable('alone', SIZES, SIZES), { [OURS]: [1], peer: [50] });
  const [summary, outliers] = summaryTables([...layers, unrelated]);
  expect(outliers.rows).toEqual([
    { layer: 'low', pass: 'forward', speedup: '0.25x', 'usual for its operator': '2.00x' },
    { layer: 'high', pass: 'forward', speedup: '32.0x', 'usual for its operator': '2.00x' },
  ]);
  expect(summary.rows[0]).toMatchObject({ 'geometric mean': '2.00x', 'without high outliers': '1.00x' });
  expect(overviewRows(layers)).toEqual([{ operator: '`conv2d`', forward: '1.00x (0.25x to 2.00x)' }]);
});

test('a report lists its failures, and leaves out empty columns', () => {
  const tables = [{ title: 'Times', rows: [{ layer: 'a', none: undefined, ms: '1.50' }] }];
  expect(formatReport({ context: ['a CPU'], failures: ['b'], tables, measurements: [] })).toBe(`- a CPU
- FAILED: b

### Times

| layer |   ms |
| ----- | ---: |
| a     | 1.50 |
`);
});

test('the chart escapes its text, and leaves a layer with no peer without a bar', () => {
  const layers = [
    measured(plain('<b>'), { [OURS]: [1], peer: [3] }),
    measured(plain('alone'), { [OURS]: [1] }),
  ];
  const svg = drawChart(layers, ['R&D']);
  for (const words of ['&#60;b&#62;', 'R&#38;D', '3.00x', 'alone']) expect(svg).toContain(`>${words}</text>`);
  expect(svg.match(/<rect [^>]*height="12"/g)).toHaveLength(1);
  expect(svg).not.toMatch(/NaN|Infinity|undefined/);
});
