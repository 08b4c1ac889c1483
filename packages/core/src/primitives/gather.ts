/** `gather@1`: elements by index along one axis, or weighted sums of a few. Indexing and grid sampling. */
import { domainOf } from '../expression/program.js';
import { expectDType, FLOAT_DTYPES } from '../operator/specs.js';
import { emit, type Primitive, type View } from './graph.js';
import { reshape } from './reshape.js';
import { broadcastTo } from './views.js';
import { type Elements, forEachElement, resolveIndex, stridedSpecs } from './walk.js';

/**
 * x has y's shape but along `axis`. `index` (int32 or int64) and the optional `weights` (in x's domain) are
 * `[taps, ...y's shape]`. Without weights there is one tap, which is copied.
 */
export interface GatherParams {
  readonly axis: number;
}

const GATHER: Primitive<GatherParams, GatherParams> = {
  id: 'gather@1',
  paramsOf: (params) => params,
  reference({ axis }, inputs, outputs, specs) {
    const y: Elements = outputs.y;
    const to = stridedSpecs(specs.outputs).y;
    const { x, index, weights = index } = stridedSpecs(specs.inputs);
    const lines = { offset: x.offset, strides: x.strides.with(axis, 0) };
    const firstTaps = [index, weights].map(({ offset, strides }) => ({ offset, strides: strides.slice(1) }));
    forEachElement(to.shape, [lines, ...firstTaps, to], ([line, firstIndex, firstWeight, place]) => {
      y[place] = to.dtype === 'int64' ? 0n : 0;
      for (let tap = 0; tap < index.shape[0]; tap++) {
        const position = resolveIndex(inputs.index[firstIndex + tap * index.strides[0]], x.shape[axis]);
        if (position < 0) continue;
        const value = inputs.x[line + position * x.strides[axis]];
        const weight = inputs.weights?.[firstWeight + tap * weights.strides[0]];
        y[place] = weight === undefined ? value : Number(y[place]) + Number(weight) * Number(value);
      }
    });
  },
};

function gatherTaps(x: View, axis: number, index: View, weights?: View): View {
  expectDType('index', index, ['int32', 'int64']);
  const shape = x.shape.with(axis, index.shape[axis + 1]);
  const spread = (taps: View): View => broadcastTo(taps, [index.shape[0], ...shape]);
  const inputs = { x, index: spread(index), ...(weights && { weights: spread(weights) }) };
  return emit(GATHER, { axis }, inputs, { y: { shape, dtype: x.dtype } }).y;
}

/**
 * `y[i, j, k] = x[i, index[i, j, k], k]`, for axis 1. `index` has x's rank, and broadcasts to x along the other
 * axes. A negative index counts from the end, and one that is out of range gives 0.
 */
export function gather(x: View, axis: number, index: View): View {
  return gatherTaps(x, axis, reshape(index, [1, ...index.shape]));
}

/** The sum over a first axis of taps, of `weights[tap] * gather(x, axis, index[tap])`, for a float x. */
export function sample(x: View, axis: number, index: View, weights: View): View {
  expectDType('x', x, FLOAT_DTYPES);
  expectDType('weights', weights, [domainOf(x.dtype)]);
  return gatherTaps(x, axis, index, weights);
}
