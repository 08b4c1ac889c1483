import { createDevice } from '@visionops/core';
import { backendOf, type Sequence } from '@visionops/core/plugin';
import { expect, test } from 'vitest';
import { compile } from '../dist/index.js';
import { planArena } from '../dist/memory.js';
import { randomGraph } from './random-graphs.js';
import { preferring, random } from './support.js';

function check(lifetimes, { offsets, bytes }, label: string) {
  let mostLive = 0;
  for (const { first } of lifetimes) {
    const live = lifetimes
      .map((lifetime, i) => ({ ...lifetime, offset: offsets[i] }))
      .filter((other) => other.first <= first && other.last >= first)
      .sort((a, b) => a.offset - b.offset);
    const ends = live.map((buffer) => buffer.offset + buffer.bytes);
    expect(
      ends.every((end, i) => end <= (live[i + 1]?.offset ?? bytes)),
      `${label} overlaps`,
    ).toBe(true);
    mostLive = Math.max(
      mostLive,
      live.reduce((sum, buffer) => sum + Math.ceil(buffer.bytes / 256) * 256, 0),
    );
  }
  expect(bytes, label).toBeLessThanOrEqual(1.3 * mostLive);
}

test('an arena holds chains with skips in at most 1.3 times their largest live set', () => {
  for (let seed = 0; seed < 2000; seed++) {
    const next = random(seed);
    const lifetimes = Array.from({ length: 3 + (seed % 40) }, (_, first) => ({
      bytes: 1 + Math.floor(2 ** (17 + 3 * next())),
      first,
      last: first + (next() < 0.75 ? 1 : Math.ceil(12 * next())),
    }));
    check(lifetimes, planArena(lifetimes), `seed ${seed}`);
  }
});

test('so does the one that a backend is given', async () => {
  const device = await createDevice(preferring({ layout: 'NHWC' }));
  const sequences: Sequence[] = [];
  backendOf(device).planSequence = (sequence) => void sequences.push(sequence);
  for (let seed = 0; seed < 100; seed++) {
    const { fn, inputs } = randomGraph(device, seed, 'float64');
    await compile(fn).prepare(inputs);
  }
  expect(sequences.filter(({ temporaries }) => temporaries.length > 5).length).toBeGreaterThan(30);
  for (const [i, { steps, given, temporaries, arenaBytes }] of sequences.entries()) {
    const lifetimes = temporaries.map(({ bytes }, slot) => {
      const uses = ({ inputs, outputs }) => [inputs, outputs].flatMap(Object.values).includes(given + slot);
      return { bytes, first: steps.findIndex(uses), last: steps.findLastIndex(uses) };
    });
    check(
      lifetimes,
      { offsets: temporaries.map(({ offset }) => offset), bytes: arenaBytes },
      `sequence ${i}`,
    );
  }
});
