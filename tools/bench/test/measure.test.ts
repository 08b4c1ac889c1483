import { createDevice, type DType } from '@visionops/core';
import { expect, test, vi } from 'vitest';
import { disagreement } from '../src/agreement.js';
import type { Contender } from '../src/contenders/contender.js';
import { ours } from '../src/contenders/ours.js';
import { hostTensor } from '../src/host-tensor.js';
import { align, conv, deformable, pool, shift, transposed } from '../src/layers/layer.js';
import { casesOf, jobFor, measure, nameOf } from '../src/measure.js';
import { race } from '../src/timing.js';

const result = (values: number[], dtype?: DType) => ({
  y: hostTensor(Float32Array.from(values), [values.length], dtype),
});

test.each([
  [result([100, 1.01]), result([100, 1]), undefined],
  [result([100, 1.03]), result([100, 1]), 'y differs by 0.00030 of its largest value (allowed: 0.0002)'],
  [result([100, 1.25], 'float16'), result([100, 1], 'float16'), undefined],
  [result([1e-6]), result([0]), undefined],
  [result([NaN, 1]), result([1, 1]), 'y differs by NaN of its largest value (allowed: 0.0002)'],
  [
    result([100_001], 'int32'),
    result([100_000], 'int32'),
    'y differs by 0.000010 of its largest value (allowed: 0)',
  ],
  [result([1]), result([1, 1]), 'y is [1] against [2]'],
  [{}, result([1]), 'y is missing against [1]'],
])('agreement, case %#', (actual, expected, verdict) => {
  expect(disagreement(actual, expected)).toBe(verdict);
});

test('a race rotates who goes first, and gives medians', async () => {
  const order: string[] = [];
  const runner = (name: string, turns: number[][]) => ({
    time: async () => {
      order.push(name);
      return turns.shift() ?? [];
    },
  });
  expect(await race([runner('a', [[1, 2, 90], [3], [50]]), runner('b', [[4, 6], [5], [7]])], 3)).toEqual([
    3, 5,
  ]);
  expect(order.join('')).toBe('abbaab');
});

const reference = ours(await createDevice());
const time = vi.fn(async () => [1]);

/** The reference backend with a clock that always reads 1 ms, and perhaps with other results. */
function contender(name: string, changes = {}): Contender {
  const prepare: Contender['prepare'] = async (job) => {
    const runner = await reference.prepare(job);
    return runner && { ...runner, time, ...changes };
  };
  return { name, description: name, prepare };
}

const boxes = { outputSize: 2, spatialScale: 0.0625 };
const CASES = casesOf(
  [
    conv('conv', [1, 2, 4, 5], [3, 2, 3, 3]),
    conv('first', [1, 2, 4, 5], [3, 2, 3, 3], { hasBias: true, isFirst: true }),
    transposed('transposed', [1, 2, 2, 3], [2, 3, 2, 2], { stride: 2 }),
    deformable('deformable', [1, 2, 4, 5], [3, 2, 3, 3]),
    pool('pool', [1, 2, 8, 9], 3, boxes),
    align('align', [1, 2, 8, 9], 3, boxes),
    shift('shift', [2, 4, 2, 3], { segments: 2, shiftRatio: 0.25 }),
  ].map((layer) => ({ set: 'standard', layer })),
  ['forward', 'backward'],
);

/** Two flops a product; four bytes for each element read or written. */
const WORK = {
  'conv forward': { flops: 2 * 6 * 54 },
  'conv backward': { flops: 4 * 6 * 54 },
  'first forward': { flops: 2 * 6 * 54 },
  'first backward': { flops: 2 * 6 * 54 },
  'transposed forward': { flops: 2 * 6 * 24 },
  'transposed backward': { flops: 4 * 6 * 24 },
  'deformable forward': { flops: 2 * 6 * 54 },
  'deformable backward': { flops: 4 * 6 * 54 },
  'pool forward': { bytes: 4 * (144 + 15 + 24) },
  'pool backward': { bytes: 4 * (144 + 15 + 2 * 24) },
  'align forward': { bytes: 4 * (144 + 15 + 24) },
  'align backward': { bytes: 4 * (144 + 15 + 24) },
  'shift forward': { bytes: 4 * 2 * 48 },
  'shift backward': { bytes: 4 * 2 * 48 },
};

test('every operator and pass agrees across layouts, and has its work counted', async () => {
  const work: Record<string, unknown> = {};
  for (const subject of CASES)
    work[nameOf(subject)] = (await measure(subject, [contender('a')], 'float32', 1)).work;
  expect(work).toEqual(WORK);
});

test.for([
  [{}, ['x', 'weight']],
  [{ hasBias: true, isFirst: true }, ['weight', 'bias']],
])('a layer with %o has the gradients %o', async ([use, names]) => {
  const runner = await reference.prepare(jobFor(conv('a', [1, 1, 2, 2], [1, 1, 1, 1], use), 'backward'));
  expect(Object.keys(await runner.results())).toEqual(names);
});

test('nothing is timed when a contender disagrees', async () => {
  time.mockClear();
  const wrong = contender('wrong', { results: async () => result([1]) });
  await expect(measure(CASES[0], [contender('right'), wrong], 'float32', 1)).rejects.toThrow(
    'wrong NCHW disagrees with right NCHW: y is [1] against [1,3,2,3]',
  );
  expect(time).not.toHaveBeenCalled();
});
