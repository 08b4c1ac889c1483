import { expect, test } from 'vitest';
import { Random } from '../../../tools/conformance/src/random.js';
import { reserveMemory, STATIC_BYTES } from '../src/binding.js';
import { Heap } from '../src/heap.js';

const MiB = 2 ** 20;

test('blocks are aligned, readable past their end and apart, and freed ones join up again', () => {
  const heap = new Heap(reserveMemory(64 * MiB));
  const random = new Random(1);
  const live: { start: number; end: number }[] = [];
  for (let step = 0; step < 5000; step++) {
    if (live.length > 100 || (live.length > 0 && random.below(5) < 2)) {
      heap.free(live.splice(random.below(live.length), 1)[0].start);
      continue;
    }
    const bytes = random.below(2 ** random.below(19));
    const start = heap.allocate(bytes);
    const end = start + Math.max(bytes, 1);
    const isSound = start % 64 === 0 && start >= STATIC_BYTES && end + 64 <= heap.memory.buffer.byteLength;
    expect(isSound && live.every((other) => other.end <= start || other.start >= end)).toBe(true);
    live.push({ start, end });
  }
  for (const { start } of live) heap.free(start);
  expect(heap.allocate(63 * MiB - 64)).toBe(STATIC_BYTES);
  expect(() => heap.allocate(1)).toThrow(expect.objectContaining({ code: 'OUT_OF_MEMORY' }));
});

test('the memory grows only as it is needed', () => {
  const heap = new Heap(reserveMemory(4096 * MiB));
  heap.free(heap.allocate(10 * MiB));
  heap.allocate(6 * MiB);
  expect(heap.memory.buffer.byteLength).toBe(12 * MiB);
  expect(heap.totals()).toEqual({ cachedBytes: 4 * MiB, peakBytes: 10 * MiB });
});
