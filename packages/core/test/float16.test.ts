import { fromFloat16, toFloat16 } from '@visionops/core';
import { expect, test } from 'vitest';

const INFINITY_BITS = 0x7c00;
const FINITE_BITS = Uint16Array.from({ length: INFINITY_BITS }, (_, bits) => bits);
const FINITE = Array.from(fromFloat16(FINITE_BITS));

test.each([
  [0, 0x0000],
  [-0, 0x8000],
  [1, 0x3c00],
  [-2, 0xc000],
  [0.333251953125, 0x3555],
  [65504, 0x7bff],
  [2 ** -14, 0x0400],
  [2 ** -24, 0x0001],
  [Infinity, 0x7c00],
  [-Infinity, 0xfc00],
  [NaN, 0x7e00],
])('%d is held exactly', (value, bits) => {
  expect(toFloat16([value])).toEqual(Uint16Array.of(bits));
  expect(fromFloat16(Uint16Array.of(bits))[0]).toBe(value);
});

test('every finite value survives a round trip, with either sign', () => {
  expect(toFloat16(FINITE)).toEqual(FINITE_BITS);
  expect(toFloat16(FINITE.map((value) => -value))).toEqual(FINITE_BITS.map((bits) => bits | 0x8000));
});

// A nudge of 2^-40 would be lost by rounding to float32 first.
test.each([
  ['just below a tie rounds down', 1 - 2 ** -40, (bits: number) => bits],
  ['at a tie rounds to even', 1, (bits: number) => bits + (bits & 1)],
  ['just above a tie rounds up', 1 + 2 ** -40, (bits: number) => bits + 1],
])('a value %s, up to infinity', (_, nudge, expected) => {
  const ties = FINITE.map((value, i) => (value + (FINITE[i + 1] ?? 65536)) / 2);
  expect(toFloat16(ties.map((tie) => tie * nudge))).toEqual(FINITE_BITS.map(expected));
});

test('values out of range keep their sign, and any NaN decodes as NaN', () => {
  expect(toFloat16([1e300, -1e5, 1e-300, -1e-9])).toEqual(Uint16Array.of(0x7c00, 0xfc00, 0, 0x8000));
  expect(fromFloat16(Uint16Array.of(0x7c01, 0xffff))).toEqual(Float32Array.of(NaN, NaN));
});
