/** `copy@1`, the strided copy: transposes, slices, concatenation, padding and changes of layout. */
import { expectDType, refuseShape } from '../operator/specs.js';
import { formatShape, type TensorSpec } from '../values/shape.js';
import { emit, type Primitive, type View } from './graph.js';
import { sliceOf } from './views.js';
import { type Elements, forEachElement, stridedSpecs } from './walk.js';

/** Where a piece lies in the result: its first index, and along each axis the distance between its elements. */
export interface Placement {
  readonly start: readonly number[];
  readonly step: readonly number[];
}

/** Input `i`, named so, goes to `pieces[i]` of y. Steps are positive, and pieces do not overlap. */
export interface CopyParams {
  readonly pieces: readonly Placement[];
  /** The value of the elements that no piece covers. */
  readonly fill: number;
}

export const COPY: Primitive<CopyParams, CopyParams> = {
  id: 'copy@1',
  paramsOf: (params) => params,
  reference({ pieces, fill }, inputs, outputs, specs) {
    const y: Elements = outputs.y;
    const whole = stridedSpecs(specs.outputs).y;
    const filler = whole.dtype === 'int64' ? BigInt(fill) : fill;
    forEachElement(whole.shape, [whole], ([place]) => {
      y[place] = filler;
    });
    for (const [i, { start, step }] of pieces.entries()) {
      const piece = stridedSpecs(specs.inputs)[i];
      const box = sliceOf(whole as View, start, piece.shape, step);
      forEachElement(piece.shape, [piece, box], ([from, to]) => {
        y[to] = inputs[i][from];
      });
    }
  },
};

/** A part of a `copy`. By default it starts at the origin, with steps of 1. */
export interface Piece extends Partial<Placement> {
  readonly from: View;
}

/** A tensor put together from pieces of its own rank and dtype, which must not overlap. The rest is `fill`. */
export function copy(result: TensorSpec, pieces: readonly Piece[], fill = 0): View {
  const { shape } = result;
  const placed = pieces.filter(({ from }) => !from.shape.includes(0));
  const placements = placed.map(({ from, start = shape.map(() => 0), step = shape.map(() => 1) }) => {
    expectDType('a piece', from, [result.dtype]);
    const end = (axis: number): number => start[axis] + (from.shape[axis] - 1) * step[axis];
    const isOutside = (size: number, axis: number): boolean =>
      start[axis] < 0 || step[axis] < 1 || end(axis) >= size;
    if (from.shape.length !== shape.length || shape.some(isOutside))
      refuseShape(
        `a piece of ${formatShape(from.shape)} at ${formatShape(start)} leaves ${formatShape(shape)}`,
      );
    return { start, step };
  });
  const inputs = placed.map(({ from }) => from);
  return emit(COPY, { pieces: placements, fill }, inputs, { y: result }).y;
}

/** A dense copy of x. */
export function contiguous(x: View): View {
  return copy(x, [{ from: x }]);
}
