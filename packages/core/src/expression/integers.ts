/** What each instruction means for integers. Every result then wraps into the program's domain. */
import type { Program } from './program.js';

const same = (a: bigint): bigint => a;

/** A negative power is a fraction, which truncates to 0 unless the base is 1 or -1. */
function power(base: bigint, exponent: bigint): bigint {
  if (exponent < 0n) return base * base === 1n ? power(base, -exponent) : 0n;
  if (exponent === 0n) return 1n;
  const even = power(BigInt.asIntN(64, base * base), exponent / 2n);
  return exponent % 2n === 1n ? BigInt.asIntN(64, even * base) : even;
}

export const INTEGER_FUNCTIONS: Readonly<Record<string, (a: bigint, b: bigint, c: bigint) => bigint>> = {
  neg: (a) => -a,
  abs: (a) => (a < 0n ? -a : a),
  floor: same,
  ceil: same,
  round: same,
  trunc: same,
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => (b === 0n ? 0n : a / b),
  rem: (a, b) => (b === 0n ? 0n : a % b),
  pow: power,
  // biome-ignore-start lint/complexity/useMathMinMax: Math takes no bigint
  min: (a, b) => (a < b ? a : b),
  max: (a, b) => (a > b ? a : b),
  // biome-ignore-end lint/complexity/useMathMinMax: as above
  eq: (a, b) => BigInt(a === b),
  lt: (a, b) => BigInt(a < b),
  le: (a, b) => BigInt(a <= b),
  select: (a, b, c) => (a === 0n ? c : b),
};

/** As `floatEvaluator`. */
export function integerEvaluator({ domain, code }: Program): (leaf: (position: number) => bigint) => bigint {
  const bits = domain === 'int32' ? 32 : 64;
  const values: bigint[] = [];
  return (leaf) => {
    for (const [i, { op, args, value }] of code.entries()) {
      const computed = INTEGER_FUNCTIONS[op]?.(values[args[0]], values[args[1]], values[args[2]]);
      values[i] = BigInt.asIntN(bits, computed ?? (op === 'constant' ? BigInt(value) : leaf(i)));
    }
    return values[code.length - 1];
  };
}
