/** `gemm@1`: batched matrix products of strided operands. */
import { differ, expectDType, FLOAT_DTYPES, refuseShape } from '../operator/specs.js';
import { elementCount, formatShape } from '../values/shape.js';
import { broadcastShapes } from './axes.js';
import { emit, type Primitive, type View } from './graph.js';
import { reshape } from './reshape.js';
import { broadcastTo } from './views.js';
import { type Elements, forEachElement, stridedSpecs } from './walk.js';

/** It has no params. a is `[..., M, K]`, b is `[..., K, N]`, and y and the optional bias are `[..., M, N]`. */
export const GEMM: Primitive<undefined, object> = {
  id: 'gemm@1',
  paramsOf: () => ({}),
  reference(_, inputs, outputs, specs) {
    const to = stridedSpecs(specs.outputs).y;
    const { a, b, bias = to } = stridedSpecs(specs.inputs);
    const [depth, aStep, bStep] = [a.shape.at(-1), a.strides.at(-1), b.strides.at(-2)] as number[];
    const rows = { offset: a.offset, strides: a.strides.with(-1, 0) };
    const columns = { offset: b.offset, strides: b.strides.with(-2, 0) };
    // The casts stand for "all bigint or all number". The store into y wraps each integer sum.
    const [left, right, y] = [inputs.a, inputs.b, outputs.y] as Float64Array[];
    const multiply = to.dtype === 'int32' ? Math.imul : (p: number, q: number): number => p * q;
    forEachElement(to.shape, [rows, columns, bias, to], ([row, column, added, place]) => {
      (y as Elements)[place] = inputs.bias?.[added] ?? (to.dtype === 'int64' ? 0n : 0);
      for (let k = 0; k < depth; k++) y[place] += multiply(left[row + k * aStep], right[column + k * bStep]);
    });
  },
};

/** `a @ b + bias` over the last two axes, in a float dtype, int32 or int64. The other axes and the bias broadcast. */
export function gemm(a: View, b: View, bias?: View): View {
  expectDType('a', a, [...FLOAT_DTYPES, 'int32', 'int64']);
  expectDType('b', b, [a.dtype]);
  expectDType('bias', bias, [a.dtype]);
  const [[m, k], [depth, n]] = [a.shape.slice(-2), b.shape.slice(-2)];
  if (k === undefined || n === undefined || differ(k, depth))
    refuseShape(`${formatShape(a.shape)} and ${formatShape(b.shape)} are not [..., M, K] and [..., K, N]`);
  const batch = broadcastShapes([a.shape.slice(0, -2), b.shape.slice(0, -2)], 'the batch sizes');
  const shape = [...batch, m, n];
  // With one b for all, the batch is more rows, and b's gradient needs no sum of its own.
  if (batch.length > 0 && b.shape.length === 2 && (bias?.shape.length ?? 0) <= 1)
    return reshape(gemm(reshape(a, [elementCount([...batch, m]), k]), b, bias), shape);
  const operands = { a: broadcastTo(a, [...batch, m, k]), b: broadcastTo(b, [...batch, depth, n]) };
  const inputs = bias ? { ...operands, bias: broadcastTo(bias, shape) } : operands;
  return emit(GEMM, undefined, inputs, { y: { shape, dtype: a.dtype } }).y;
}
