/** The emulated driver notices the mistakes that it is there to find. */
import { expect, test } from 'vitest';
import { built, run } from './support.js';

const plant = (skip: (reason: string) => never, mistake: string, order = 'forward') =>
  run(built(skip, 'build/emulated-driver/planted-faults'), [mistake], { EMULATED_ORDER: order });

test.for(['forward', 'backward'])(
  'a right program gets its result, with threads running %s',
  async (order, { skip }) => {
    expect(await plant(skip, 'none', order)).toEqual({ status: 0, stdout: '0 1', stderr: '' });
  },
);

test.for([
  ['misaligned', 716],
  ['wmma-pointer', 716],
  ['wmma-pitch', 716],
  ['overrun', 700],
  ['shared-overrun', 700],
  ['divergent-barrier', 719],
  ['false-assumption', 710],
  ['other-thread', 201],
  ['pageable', 1],
  ['early-free', 1],
  ['empty-grid', 1],
  ['large-block', 1],
  ['large-shared', 1],
] as const)('%s fails with code %i', async ([mistake, code], { skip }) => {
  expect((await plant(skip, mistake)).stdout).toMatch(new RegExp(`^${code} `));
});

test.for([
  ['no-barrier', 'nan'],
  ['no-wait', 'nan'],
  ['no-upload', 'nan'],
  ['no-synchronize', '0'],
])('%s gives %s', async ([mistake, result], { skip }) => {
  expect((await plant(skip, mistake)).stdout).toBe(`0 ${result}`);
});

test("the host cannot read the card's memory", async ({ skip }) => {
  expect((await plant(skip, 'host-read')).status).toMatch(/SIGSEGV|SIGBUS/);
});
