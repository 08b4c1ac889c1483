/** `scatter@1`: the adjoint of a gather, and its relatives. */
import { domainOf } from '../expression/program.js';
import { expectDType, refuseShape } from '../operator/specs.js';
import { formatShape } from '../values/shape.js';
import { emit, type Primitive, type View } from './graph.js';
import { convert } from './map.js';
import { broadcastTo } from './views.js';
import { type Elements, forEachElement, resolveIndex, stridedSpecs } from './walk.js';

/** What an update does to the element that it lands on. */
export type ScatterCombine = 'replace' | 'add' | 'mul' | 'min' | 'max';

/**
 * y starts as x. `index` and `updates` have one shape, no larger than x's but along `axis`. Updates apply in
 * their order. All but `replace` have a domain for their dtype.
 */
export interface ScatterParams {
  readonly axis: number;
  readonly combine: ScatterCombine;
}

/** For two numbers, or two bigints. */
const COMBINE: Readonly<Record<ScatterCombine, (old: number, update: number) => number>> = {
  replace: (_, update) => update,
  add: (old, update) => old + update,
  mul: (old, update) => old * update,
  min: (old, update) => (update < old || Number.isNaN(update) ? update : old),
  max: (old, update) => (update > old || Number.isNaN(update) ? update : old),
};

const SCATTER: Primitive<ScatterParams, ScatterParams> = {
  id: 'scatter@1',
  paramsOf: (params) => params,
  reference({ axis, combine }, inputs, outputs, specs) {
    const y: Elements = outputs.y;
    const to = stridedSpecs(specs.outputs).y;
    const { x, index, updates } = stridedSpecs(specs.inputs);
    forEachElement(to.shape, [x, to], ([from, place]) => {
      y[place] = inputs.x[from];
    });
    const apply = combine === 'mul' && to.dtype === 'int32' ? Math.imul : COMBINE[combine];
    const lines = { offset: to.offset, strides: to.strides.with(axis, 0) };
    forEachElement(updates.shape, [lines, index, updates], ([line, indexPlace, updatePlace]) => {
      const position = resolveIndex(inputs.index[indexPlace], to.shape[axis]);
      const place = line + position * to.strides[axis];
      if (position >= 0) y[place] = apply(y[place] as number, inputs.updates[updatePlace] as number);
    });
  },
};

/**
 * x, with `updates[i, j, k]` applied at `[i, index[i, j, k], k]`, for axis 1. `index` broadcasts to `updates`.
 * A negative index counts from the end, and one that is out of range is skipped. Of equal ones the last wins.
 */
export function scatter(x: View, axis: number, index: View, updates: View, combine: ScatterCombine): View {
  expectDType('index', index, ['int32', 'int64']);
  expectDType('updates', updates, [x.dtype]);
  if (
    updates.shape.length !== x.shape.length ||
    updates.shape.some((size, i) => i !== axis && size > x.shape[i])
  ) {
    const shapes = `${formatShape(x.shape)} but along axis ${axis}, got ${formatShape(updates.shape)}`;
    refuseShape(`updates must fit into x's ${shapes}`);
  }
  const dtype = combine === 'replace' ? x.dtype : domainOf(x.dtype);
  const inputs = {
    x: convert(x, dtype),
    index: broadcastTo(index, updates.shape),
    updates: convert(updates, dtype),
  };
  return convert(emit(SCATTER, { axis, combine }, inputs, { y: { shape: x.shape, dtype } }).y, x.dtype);
}
