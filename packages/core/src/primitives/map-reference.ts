/** The reference kernel of `map@1` and `reduce@1`. */
import type { CallSpecs } from '../contract/backend.js';
import type { ReduceOp } from '../expression/expression.js';
import { floatEvaluator } from '../expression/floats.js';
import { integerEvaluator } from '../expression/integers.js';
import type { Program } from '../expression/program.js';
import { isReduction } from '../expression/walk.js';
import type { Values } from '../operator/definition.js';
import type { DType } from '../values/dtype.js';
import type { Shape } from '../values/shape.js';
import { type Elements, forEachElement, stridedSpecs } from './walk.js';

/** A program's values are all numbers or all bigints, which the casts to `number` below stand for. */
type Scalar = number | bigint;

const COMBINE: Readonly<Record<ReduceOp, (total: number, value: number) => Scalar>> = {
  sum: (total, value) => total + value,
  prod: (total, value) =>
    typeof value === 'number' ? total * value : BigInt.asIntN(64, (total * value) as never),
  amin: (total, value) => (value < total || Number.isNaN(value) ? value : total),
  amax: (total, value) => (value > total || Number.isNaN(value) ? value : total),
};

const RANGES: Partial<Record<DType, readonly [least: bigint, most: bigint]>> = {
  int8: [-128n, 127n],
  uint8: [0n, 255n],
  int32: [-0x8000_0000n, 0x7fff_ffffn],
  int64: [-0x8000_0000_0000_0000n, 0x7fff_ffff_ffff_ffffn],
};

function identityOf(op: ReduceOp, { domain }: Program): Scalar {
  const [least, most] = RANGES[domain] ?? [-Infinity, Infinity];
  const [zero, one] = RANGES[domain] ? [0n, 1n] : [0, 1];
  return { sum: zero, prod: one, amin: most, amax: least }[op];
}

/** A value as the reference's array for `dtype` holds it. The backend then rounds floats, and wraps bytes. */
function stored(value: Scalar, dtype: DType): Scalar {
  if (dtype === 'bool') return Number(value !== 0 && value !== 0n);
  const range = RANGES[dtype];
  if (!range) return value;
  let whole = value as bigint;
  if (typeof value === 'number') {
    const [least, most] = range;
    whole = value <= least ? least : value >= most ? most : BigInt(Math.trunc(value) || 0);
  }
  return dtype === 'int64' ? whole : Number(BigInt.asIntN(32, whole));
}

export function runProgram(
  { program, shape, axes }: { program: Program; shape: Shape; axes: readonly number[] },
  inputs: Readonly<Record<string, Values>>,
  outputs: Readonly<Record<string, Values>>,
  specs: CallSpecs,
): void {
  const { code, domain } = program;
  const [arrays, y] = [Object.values(inputs), outputs.y as Elements];
  const result = stridedSpecs(specs.outputs).y;
  const operands = [...Object.values(stridedSpecs(specs.inputs)), result];
  const inDomain: (value: Scalar) => Scalar = domain.startsWith('int') ? BigInt : Number;
  const evaluatorUpTo = (position: number): ((leaf: (position: number) => Scalar) => Scalar) => {
    const part = { domain, code: code.slice(0, position + 1) };
    return (domain.startsWith('int') ? integerEvaluator(part) : floatEvaluator(part)) as never;
  };
  const reductions = [...code.entries()]
    .filter(([, { op }]) => isReduction(op))
    .map(([position, { op, args }]) => ({ position, op: op as ReduceOp, evaluate: evaluatorUpTo(args[0]) }));
  const evaluateResult = evaluatorUpTo(code.length - 1);

  // A map is one long row with no reduction.
  const isInRow = (axis: number): boolean => reductions.length === 0 || axes.includes(axis);
  const rowOf = (sizes: Shape): Shape => sizes.map((size, axis) => (isInRow(axis) ? size : 1));
  const [rowShape, resultRowShape] = [rowOf(shape), rowOf(result.shape)];
  const isEmptyRow = rowShape.includes(0);
  const rows = shape.map((size, axis) => (isInRow(axis) ? 1 : size));
  const totals: Scalar[] = [];
  forEachElement(rows, operands, (firstPlaces, firstIndex) => {
    const row = operands.map(({ strides }, i) => ({ strides, offset: firstPlaces[i] }));
    const leafAt = (places: readonly number[], index: readonly number[]) => (position: number) => {
      const { op, value } = code[position];
      if (op === 'coordinate') return inDomain(firstIndex[value] + index[value]);
      if (op === 'operand') return inDomain(isEmptyRow ? 0 : arrays[value][places[value]]);
      return totals[position];
    };
    for (const { position, op, evaluate } of reductions) {
      totals[position] = identityOf(op, program);
      forEachElement(rowShape, row, (places, index) => {
        totals[position] = COMBINE[op](totals[position] as number, evaluate(leafAt(places, index)) as number);
      });
    }
    forEachElement(resultRowShape, row, (places, index) => {
      y[places[arrays.length]] = stored(evaluateResult(leafAt(places, index)), result.dtype);
    });
  });
}
