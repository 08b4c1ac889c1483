/** What each instruction means for floats. Every result is then rounded to the program's domain. */
import type { BinaryOp, UnaryOp } from './expression.js';
import type { Program } from './program.js';

/** By the series in `exp(-x²)`, whose terms all have one sign. From 6 on, a double cannot tell it from 1. */
function erf(x: number): number {
  if (Math.abs(x) > 6) return Math.sign(x);
  let sum = 0;
  for (let term = x, n = 3; sum + term !== sum && n < 999; n += 2) {
    sum += term;
    term *= (2 * x * x) / n;
  }
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * (sum || x);
}

const OWN: Partial<Record<UnaryOp | BinaryOp | 'select', (a: number, b: number, c: number) => number>> = {
  neg: (a) => -a,
  round: (a) => (Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a)),
  erf,
  sigmoid: (a) => 1 / (1 + Math.exp(-a)),
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  rem: (a, b) => a % b,
  // As in C, where JavaScript gives NaN.
  pow: (a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b),
  min: (a, b) => Math.min(a, b),
  max: (a, b) => Math.max(a, b),
  eq: (a, b) => Number(a === b),
  lt: (a, b) => Number(a < b),
  le: (a, b) => Number(a <= b),
  select: (a, b, c) => (a === 0 ? c : b),
};

/**
 * A function that evaluates a float program's instructions, and gives the last one's value. `leaf` gives those
 * of operands, coordinates and reductions.
 */
export function floatEvaluator({ domain, code }: Program): (leaf: (position: number) => number) => number {
  const values = domain === 'float32' ? new Float32Array(code.length) : new Float64Array(code.length);
  // The other functions are Math's, under the same names.
  const functions = code.map(({ op }) => OWN[op as 'add'] ?? Math[op as 'abs']);
  return (leaf) => {
    for (let i = 0; i < code.length; i++) {
      const { op, args, value } = code[i];
      if (functions[i]) values[i] = functions[i](values[args[0]], values[args[1]], values[args[2]]);
      else values[i] = op === 'constant' ? value : leaf(i);
    }
    return values[code.length - 1];
  };
}
