/** `scan@1`: running sums along an axis. */
import { domainOf } from '../expression/program.js';
import { emit, type Primitive, type View } from './graph.js';
import { convert } from './map.js';
import { forEachElement, stridedSpecs } from './walk.js';

/** x and y have one shape, and a domain for their dtype. */
export interface ScanParams {
  readonly axis: number;
}

const SCAN: Primitive<ScanParams, ScanParams> = {
  id: 'scan@1',
  paramsOf: (params) => params,
  reference({ axis }, inputs, outputs, specs) {
    const [from, to] = [stridedSpecs(specs.inputs).x, stridedSpecs(specs.outputs).y];
    // The casts stand for "both bigint or both number".
    const [x, y] = [inputs.x, outputs.y] as Float64Array[];
    forEachElement(to.shape, [from, to], ([source, place], index) => {
      y[place] = index[axis] === 0 ? x[source] : y[place - to.strides[axis]] + x[source];
    });
  },
};

/** Each element of x plus all before it along `axis`. */
export function scan(x: View, axis: number): View {
  const dtype = domainOf(x.dtype);
  return convert(emit(SCAN, { axis }, { x: convert(x, dtype) }, { y: { shape: x.shape, dtype } }).y, x.dtype);
}
