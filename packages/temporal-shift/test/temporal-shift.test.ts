import { createDevice, type ErrorCode, inferShape, OpError, type Spec } from '@visionops/core';
import {
  type TemporalShiftOptions,
  temporalShift,
  temporalShiftBackward,
  temporalShiftBackwardOp,
  temporalShiftOp,
  temporalShiftStep,
  temporalShiftStepOp,
} from '@visionops/temporal-shift';
import { expect, test } from 'vitest';

const device = await createDevice();
/** Two frames of four channels: the digits are the frame and the channel. */
const x = device.tensor([11, 12, 13, 14, 21, 22, 23, 24], [2, 4, 1, 1]);

test.each<[TemporalShiftOptions, number[]]>([
  [{ segments: 2 }, [0, 22, 13, 14, 11, 0, 23, 24]],
  [{ segments: 1 }, [0, 0, 13, 14, 0, 0, 23, 24]],
  [{ segments: 2, order: 'FUTURE-FIRST' }, [21, 0, 13, 14, 0, 12, 23, 24]],
  [{ segments: 2, shiftRatio: 0 }, [11, 12, 13, 14, 21, 22, 23, 24]],
  [{ segments: 2, shiftRatio: 0.4 }, [0, 22, 23, 14, 11, 0, 0, 24]],
  [{ segments: 2, shiftRatio: 0.5 }, [0, 0, 23, 24, 11, 12, 0, 0]],
  [{ segments: 2, foldDiv: 3 }, [0, 22, 13, 14, 11, 0, 23, 24]],
])('shifts with %j, in either layout', async (options, values) => {
  expect([...(await temporalShift(x, options).read())]).toEqual(values);
  const channelsLast = temporalShift(x.reshape([2, 1, 1, 4]), { ...options, layout: 'NHWC' });
  expect([...(await channelsLast.read())]).toEqual(values);
});

test('the ratio is applied in float32', async () => {
  const ones = device.tensor(new Float64Array(200).fill(1), [2, 100, 1, 1]);
  const y = await temporalShift(ones, { segments: 2, shiftRatio: 0.29 }).read();
  expect([y.indexOf(1), y.lastIndexOf(0) - 100 + 1]).toEqual([29, 58]);
});

test('the gradient is the opposite shift, whether new, added or written', async () => {
  const opposite = [21, 0, 13, 14, 0, 12, 23, 24];
  const { x: dx } = temporalShiftBackward({ dy: x }, { x: 'new' }, { segments: 2 });
  temporalShiftBackward({ dy: x }, { x: { add: dx } }, { segments: 2 });
  expect([...(await dx.read())]).toEqual(opposite.map((value) => 2 * value));
  temporalShiftBackward({ dy: x }, { x: { write: dx } }, { segments: 2 });
  expect([...(await dx.read())]).toEqual(opposite);
});

test('a step trades the first channels with the cache, and leaves the old cache alone', async () => {
  const before = device.tensor([1, 2], [2, 1, 1, 1]);
  const { y, cache } = temporalShiftStep(x, before);
  expect([...(await y.read())]).toEqual([1, 12, 13, 14, 2, 22, 23, 24]);
  expect([...(await cache.read()), ...(await before.read())]).toEqual([11, 21, 1, 2]);
});

const spec = (...shape: Spec['shape']): Spec => ({ shape, dtype: 'float32' });

test('infers with unknown sizes', () => {
  const clip = spec(null, null, 7, 7);
  expect(inferShape(temporalShiftOp, { x: clip }, { segments: 8 })).toEqual({ y: clip });
  expect(inferShape(temporalShiftBackwardOp, { dy: clip }, { segments: 8 })).toEqual({ x: clip });
  expect(inferShape(temporalShiftStepOp, { x: clip, cache: spec(2, 3, null, null) })).toEqual({
    y: spec(2, null, 7, 7),
    cache: spec(2, 3, 7, 7),
  });
});

test.each<[ErrorCode, string, object]>([
  [
    'INVALID_OPTION',
    'segments must be an integer from 1 to 2147483647, got undefined',
    { segments: undefined },
  ],
  ['INVALID_OPTION', 'shiftRatio must be a number from 0 to 0.5, got 0.6', { shiftRatio: 0.6 }],
  ['INVALID_OPTION', 'foldDiv must be an integer from 2 to 2147483647, got 1', { foldDiv: 1 }],
  ['INVALID_OPTION', 'give shiftRatio or foldDiv, not both', { shiftRatio: 0.25, foldDiv: 4 }],
  ['INVALID_OPTION', "order must be 'past-first' or 'future-first', got 'past'", { order: 'past' }],
  ['SHAPE_MISMATCH', "segments must divide x's 2 frames, got 3", { segments: 3 }],
])('refuses with %s: %s', (code, message, options) => {
  expect(() => temporalShift(x, { segments: 2, ...options })).toThrow(
    new OpError(code, `temporalShift: ${message}`),
  );
});

test.each<[ErrorCode, string, Spec]>([
  ['SHAPE_MISMATCH', "cache must have at most x's 4 channels, got 5", spec(2, 5, 1, 1)],
  ['SHAPE_MISMATCH', "cache must be [2, 1, 1, 1] (x's batch and size), got [1, 1, 1, 1]", spec(1, 1, 1, 1)],
  ['DTYPE_MISMATCH', 'cache must be float32, got float16', { shape: [2, 1, 1, 1], dtype: 'float16' }],
])('a step refuses with %s: %s', (code, message, cache) => {
  expect(() => inferShape(temporalShiftStepOp, { x, cache })).toThrow(
    new OpError(code, `temporalShiftStep: ${message}`),
  );
});
