import type { DType } from '@visionops/core';
import { expectEach, scaleOf, TOLERANCES } from '../compare.js';
import { type HostTensor, valuesOf } from '../host.js';
import { isFloat } from './draw.js';
import type { Accuracy } from './family.js';

/** An element's error as a share of its own size, and the error below which a result has underflowed. */
const OWN_LIMITS: Partial<Record<DType, readonly [share: number, floor: number]>> = {
  float16: [2e-3, 2 ** -24],
  float32: [1e-5, 1e-35],
  float64: [1e-12, 1e-300],
};

/** NaN and infinities must match, and the sign of a zero need not. */
export function expectAccurate(
  label: string,
  actual: HostTensor,
  expected: HostTensor,
  accuracy: Accuracy,
): void {
  if (!isFloat(expected.dtype)) {
    expectEach(label, actual, expected, (_got, _wanted, i) => actual.data[i] === expected.data[i]);
    return;
  }
  const [share, floor] = OWN_LIMITS[expected.dtype] ?? [0, 0];
  const ofLargest = accuracy === 'largest' ? TOLERANCES[expected.dtype] * scaleOf(valuesOf(expected)) : 0;
  const limitAt = (size: number): number =>
    ({ exact: 0, own: share * size + floor, unit: share * Math.max(size, 1), largest: ofLargest })[accuracy];
  expectEach(label, actual, expected, (got, wanted) =>
    Number.isFinite(wanted) ? Math.abs(got - wanted) <= limitAt(Math.abs(wanted)) : Object.is(got, wanted),
  );
}
