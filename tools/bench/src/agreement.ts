import type { DType } from '@visionops/core';
import { type HostTensor, type HostTensors, numbersOf } from './host-tensor.js';

/** Twice the documented accuracy, since both sides may err. Integers are exact. */
const TOLERANCES: Partial<Record<DType, number>> = { float32: 2e-4, float64: 2e-11, float16: 4e-3 };

/** The largest difference over the largest expected magnitude (at least 0.01). NaN if either side holds one. */
function relativeError(actual: HostTensor, expected: HostTensor): number {
  const got = numbersOf(actual);
  const wanted = numbersOf(expected);
  let error = 0;
  let magnitude = 0.01;
  for (let i = 0; i < wanted.length; i++) {
    error = Math.max(error, Math.abs(got[i] - wanted[i]));
    magnitude = Math.max(magnitude, Math.abs(wanted[i]));
  }
  return error / magnitude;
}

/** How two sets of results differ, or `undefined` if they agree. */
export function disagreement(actual: HostTensors, expected: HostTensors): string | undefined {
  for (const name of Object.keys({ ...expected, ...actual })) {
    const [got, wanted] = [actual, expected].map((side) =>
      side[name] ? `[${side[name].shape}]` : 'missing',
    );
    if (got !== wanted) return `${name} is ${got} against ${wanted}`;
    const error = relativeError(actual[name], expected[name]);
    const tolerance = TOLERANCES[expected[name].dtype] ?? 0;
    if (!(error <= tolerance)) {
      return `${name} differs by ${error.toPrecision(2)} of its largest value (allowed: ${tolerance})`;
    }
  }
  return undefined;
}
