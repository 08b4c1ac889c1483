import { expect, test } from 'vitest';
import { OURS } from '../src/contenders/ours.js';
import { conv, outputShape } from '../src/layers/layer.js';
import { sweepTables } from '../src/report/sweep-tables.js';
import { parseSettings } from '../src/settings.js';

const swept = (cases: string) => parseSettings(['--sweep', cases]).layers.map(({ layer }) => layer);

test('a case is the same layer whatever is swept with it', () => {
  const all = swept('1-20');
  expect(swept('17,3-4')).toEqual([all[16], all[2], all[3]]);
});

test('a sweep has every operator, and no empty result', () => {
  const layers = swept('1-300');
  expect(new Set(layers.map(({ op }) => op)).size).toBe(6);
  expect(layers.filter((layer) => !outputShape(layer).every((size) => size >= 1))).toEqual([]);
});

test('layers are ranked by their worse layout', () => {
  const measured = (name: string, nchw: number, nhwc: number) => ({
    set: 'sweep' as const,
    layer: conv(name, [1, 2, 8, 8], [4, 2, 3, 3], { stride: 2 }),
    pass: 'forward' as const,
    work: { flops: 1 },
    timings: [
      { contender: OURS, layout: 'NCHW' as const, milliseconds: nchw },
      { contender: OURS, layout: 'NHWC' as const, milliseconds: nhwc },
      { contender: 'peer', layout: 'NCHW' as const, milliseconds: 2 },
    ],
  });
  const [{ title, rows }] = sweepTables([measured('even', 2, 2), measured('cliff', 1, 4)]);
  expect(title).toContain('1 of 2 are under 0.7x');
  expect(rows[0]).toMatchObject({
    case: 'cliff',
    layer: '[1,2,8,8], weight [4,2,3,3], stride 2',
    'in NCHW': '2.00x',
    'in NHWC': '0.50x',
  });
});
