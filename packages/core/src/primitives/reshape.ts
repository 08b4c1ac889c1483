import { differ, refuseShape } from '../operator/specs.js';
import { elementCount, formatShape, type Shape } from '../values/shape.js';
import { contiguous } from './copy.js';
import { denseStrides, type View } from './graph.js';

/** The strides under which x's elements have `shape`, unless that joins axes that do not continue one another. */
function stridesFor(x: View, shape: Shape): number[] | undefined {
  if (shape.includes(0)) return denseStrides(shape);
  const runs: { size: number; stride: number }[] = [];
  for (const [axis, size] of x.shape.entries()) {
    if (size === 1) continue;
    const stride = x.strides[axis];
    const outer = runs.at(-1)?.stride === size * stride ? runs.pop() : undefined;
    runs.push({ size: size * (outer?.size ?? 1), stride });
  }
  const strides: number[] = [];
  for (const size of shape) {
    const [run = { size: 1, stride: 0 }] = runs;
    run.size /= size;
    if (!Number.isInteger(run.size)) return undefined;
    strides.push(run.size * run.stride);
    if (run.size === 1) runs.shift();
  }
  return strides;
}

/** x's elements, in their order, under another shape. They are copied only if no strides can say that. */
export function reshape(x: View, shape: Shape): View {
  if (differ(elementCount(x.shape), elementCount(shape)))
    refuseShape(`${formatShape(x.shape)} cannot be reshaped to ${formatShape(shape)}`);
  const strides = stridesFor(x, shape);
  const of = strides ? x : contiguous(x);
  return { ...of, shape, strides: strides ?? denseStrides(shape), derivation: { kind: 'reshape', of } };
}
