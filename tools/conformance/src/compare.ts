import type { DType } from '@visionops/core';
import { bytesOf, coordinatesOf, type HostTensor, type HostTensors, valuesOf } from './host.js';
import type { FunctionName } from './operators.js';

/** The largest error allowed, as a share of the largest expected magnitude. */
export const TOLERANCES: Readonly<Record<DType, number>> = {
  float32: 1e-4,
  float64: 1e-11,
  float16: 2e-3,
  int8: 0,
  uint8: 0,
  bool: 0,
  int32: 0,
  int64: 0,
};

const SMALLEST_SCALE = 0.01;

export function ensure(condition: boolean, message: string): void {
  if (!condition) throw new Error(message);
}

/** The magnitude that a tolerance is a share of. */
export function scaleOf(values: Float64Array): number {
  let scale = SMALLEST_SCALE;
  for (const value of values) if (Number.isFinite(value)) scale = Math.max(scale, Math.abs(value));
  return scale;
}

/** Throws, with the count and the first few places, if any element is not `right`. */
export function expectEach(
  label: string,
  actual: HostTensor,
  expected: HostTensor,
  right: (got: number, wanted: number, index: number) => boolean,
): void {
  const [gotType, wantedType] = [actual, expected].map(({ dtype, shape }) => `${dtype} [${shape}]`);
  ensure(gotType === wantedType, `${label} is ${gotType}, expected ${wantedType}`);
  const [got, wanted] = [valuesOf(actual), valuesOf(expected)];
  const wrong: number[] = [];
  for (let i = 0; i < got.length; i++) if (!right(got[i], wanted[i], i)) wrong.push(i);
  const places = [...new Set([...wrong.slice(0, 3), ...wrong.slice(-1)])].map(
    (i) => `[${coordinatesOf(i, actual.shape)}] is ${got[i]}, expected ${wanted[i]}`,
  );
  ensure(
    wrong.length === 0,
    `${label}, ${gotType}: ${wrong.length} of ${got.length} wrong: ${places.join('; ')}`,
  );
}

/** Compares within the accuracy that every backend promises. NaN and infinities must match. */
export function expectClose(name: FunctionName, key: string, actual: HostTensor, expected: HostTensor): void {
  const label = `${name}'s ${key}`;
  if (expected.dtype === 'int64') {
    expectEach(label, actual, expected, (_got, _wanted, i) => actual.data[i] === expected.data[i]);
    return;
  }
  const exact = name.startsWith('temporalShift') || (name.startsWith('roiPool') && key !== 'x');
  const limit = exact ? 0 : TOLERANCES[expected.dtype] * scaleOf(valuesOf(expected));
  expectEach(
    label,
    actual,
    expected,
    (got, wanted) => Object.is(got, wanted) || Math.abs(got - wanted) <= limit,
  );
}

export function expectResults(name: FunctionName, actual: HostTensors, expected: HostTensors): void {
  for (const key in expected) expectClose(name, key, actual[key], expected[key]);
}

export function expectSameBits(label: string, actual: HostTensor, expected: HostTensor): void {
  const [got, wanted] = [bytesOf(actual), bytesOf(expected)];
  let same = got.length === wanted.length;
  for (let i = 0; same && i < got.length; i++) same = got[i] === wanted[i];
  if (same) return;
  expectEach(label, actual, expected, Object.is);
  throw new Error(`${label} differs in its bits`);
}
