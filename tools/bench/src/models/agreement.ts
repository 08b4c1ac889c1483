/** Whether two runtimes give a whole model the same results. */
import { type HostTensor, type HostTensors, isFloat, numbersOf } from '../host-tensor.js';

/** Of an output's largest value. Rounding adds up over a network, and in 8 bits it moves values by whole steps. */
const TOLERANCES = { usual: 1e-3, float16: 2e-2, quantized: 5e-2 };
/** Where scores nearly tie, a label may flip, and a detection may change its place or drop out. */
const SHARE_OF_LABELS = 0.99;
const SHARE_OF_DETECTIONS = 0.9;

/** One output, from both sides. */
interface Pair {
  readonly name: string;
  readonly got: HostTensor;
  readonly wanted: HostTensor;
  agreesAt(inGot: number, inWanted: number): boolean;
}

function pairOf(name: string, got: HostTensor, wanted: HostTensor, isQuantized: boolean): Pair {
  const [a, b] = [got, wanted].map(numbersOf);
  let largest = 0.01;
  for (let i = 0; i < b.length; i++) if (Number.isFinite(b[i])) largest = Math.max(largest, Math.abs(b[i]));
  const precision = wanted.dtype === 'float16' ? 'float16' : 'usual';
  const allowed = isFloat(wanted.dtype) ? largest * TOLERANCES[isQuantized ? 'quantized' : precision] : 0;
  return { name, got, wanted, agreesAt: (i, j) => Object.is(a[i], b[j]) || Math.abs(a[i] - b[j]) <= allowed };
}

function differenceIn({ name, got, wanted, agreesAt }: Pair): string | undefined {
  if (String(got.shape) !== String(wanted.shape))
    return `${name} is [${got.shape}] against [${wanted.shape}]`;
  const { length } = wanted.data;
  let wrong = 0;
  for (let i = 0; i < length; i++) if (!agreesAt(i, i)) wrong++;
  const allowed = isFloat(wanted.dtype) ? 0 : (1 - SHARE_OF_LABELS) * length;
  return wrong > allowed ? `${wrong} of the ${length} values of ${name} differ` : undefined;
}

/** Compares outputs that have a row for each detection, in any order. */
function sameDetections(pairs: readonly Pair[]): boolean {
  const rowsOf = ({ shape }: HostTensor): number => shape.find((size) => size !== 1) ?? 1;
  const [found, rows] = [pairs[0].got, pairs[0].wanted].map(rowsOf);
  if (pairs.some(({ got, wanted }) => got.data.length * rows !== wanted.data.length * found)) return false;
  if (pairs.some(({ wanted }) => rowsOf(wanted) !== rows)) return false;
  const isSame = (i: number, j: number): boolean =>
    pairs.every(({ wanted, agreesAt }) => {
      const width = wanted.data.length / rows;
      for (let k = 0; k < width; k++) if (!agreesAt(i * width + k, j * width + k)) return false;
      return true;
    });
  const unmatched = new Set(Array(found).keys());
  for (let row = 0; row < rows; row++) unmatched.delete([...unmatched].find((i) => isSame(i, row)) ?? -1);
  return found - unmatched.size >= SHARE_OF_DETECTIONS * Math.max(found, rows);
}

/** How the results of a model that uses `operators` differ, or `undefined` if they agree. */
export function modelDisagreement(
  actual: HostTensors,
  expected: HostTensors,
  operators: readonly string[],
): string | undefined {
  const names = Object.keys({ ...expected, ...actual });
  const odd = names.find((name) => actual[name]?.dtype !== expected[name]?.dtype);
  if (odd) return `${odd} is ${actual[odd]?.dtype ?? 'missing'} against ${expected[odd]?.dtype ?? 'missing'}`;
  const isQuantized = operators.some((operator) => /^QLinear|QuantizeLinear$/.test(operator));
  const pairs = names.map((name) => pairOf(name, actual[name], expected[name], isQuantized));
  const difference = pairs.map(differenceIn).find(Boolean);
  const sorts = operators.includes('NonMaxSuppression') || operators.includes('TopK');
  return difference && sorts && sameDetections(pairs) ? undefined : difference;
}
