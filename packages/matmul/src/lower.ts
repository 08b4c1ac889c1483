/** The matrix products as a GEMM. */
import type { DType } from '@visionops/core';
import {
  differ,
  expectDType,
  expectRank,
  formatShape,
  NUMERIC_DTYPES,
  refuseShape,
} from '@visionops/core/operator';
import {
  broadcastShapes,
  broadcastTo,
  convert,
  gemm,
  indices,
  permute,
  reshape,
  type View,
} from '@visionops/core/primitives';

export type MatmulInputs = { a: View; b: View; bias?: View };
export type LinearInputs = { x: View; weight: View; bias?: View };
export type Result = { y: View };

const BYTES: readonly DType[] = ['int8', 'uint8'];

/** A factor, and how its caller knows it. */
interface Factor {
  readonly name: string;
  readonly view: View;
  readonly isTransposed: boolean;
}

/** A factor with its matrices in the last two axes. A vector gets an axis of size 1 at `vectorAxis`. */
function matricesOf({ name, view, isTransposed }: Factor, vectorAxis: 0 | 1): View {
  const rank = view.shape.length;
  if (rank === 0) refuseShape(`${name} must have 1 or more dimensions, got []`);
  const wide = BYTES.includes(view.dtype) ? convert(view, 'int32') : view;
  if (rank === 1) return reshape(wide, view.shape.toSpliced(vectorAxis, 0, 1));
  return isTransposed ? permute(wide, indices(rank).toSpliced(-2, 2, rank - 1, rank - 2)) : wide;
}

function product(first: Factor, second: Factor, bias: View | undefined): Result {
  const { dtype } = first.view;
  expectDType(first.name, first.view, NUMERIC_DTYPES);
  expectDType(second.name, second.view, BYTES.includes(dtype) ? BYTES : [dtype]);
  const [a, b] = [matricesOf(first, 0), matricesOf(second, 1)];
  const [[m, k], [depth, n]] = [a.shape.slice(-2), b.shape.slice(-2)];
  if (differ(k, depth)) {
    const [left, right] = [first, second].map(({ name, view }) => `${name} ${formatShape(view.shape)}`);
    refuseShape(`${left} and ${right} must have one size to sum over, got ${k} and ${depth}`);
  }
  const batch = broadcastShapes([a.shape.slice(0, -2), b.shape.slice(0, -2)], 'the batch sizes');
  const [rows, columns] = [first.view.shape.length > 1 ? [m] : [], second.view.shape.length > 1 ? [n] : []];
  const shape = [...batch, ...rows, ...columns];
  if (rows.length + columns.length === 2) return { y: gemm(a, b, bias) };
  return { y: reshape(gemm(a, b, bias && reshape(broadcastTo(bias, shape), [...batch, m, n])), shape) };
}

export function lowerMatmul(
  { a, b, bias }: MatmulInputs,
  { transposeA, transposeB }: Readonly<Record<'transposeA' | 'transposeB', boolean>>,
): Result {
  return product(
    { name: 'a', view: a, isTransposed: transposeA },
    { name: 'b', view: b, isTransposed: transposeB },
    bias,
  );
}

export function lowerLinear({ x, weight, bias }: LinearInputs): Result {
  expectRank('weight', weight, ['out', 'in']);
  return product(
    { name: 'x', view: x, isTransposed: false },
    { name: 'weight', view: weight, isTransposed: true },
    bias,
  );
}
