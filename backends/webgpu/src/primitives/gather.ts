/** `gather@1`. Where an index serves a whole run of elements, as in a lookup of rows, those move as vectors. */
import type { GatherParams } from '@visionops/core/primitives';
import { QUAD_WORK } from '../tuning.js';
import { wgsl } from '../wgsl/shader.js';
import { elementReader, indexReader } from './access.js';
import type { Passes } from './passes.js';
import { Traversal } from './traversal.js';
import { type Named, pinned, type Strided, type View } from './views.js';

function firstTap({ strides, offset }: View): Strided {
  return { strides: strides.slice(1), offset };
}

export function gather(
  passes: Passes,
  { axis }: GatherParams,
  inputs: Named<View>,
  { y }: Named<View>,
): void {
  const { x, index, weights } = inputs;
  const views = { [x.name]: pinned(x, axis), index: firstTap(index), weights: firstTap(weights ?? index) };
  const traversal = new Traversal(y, views, { shared: ['index', 'weights'] });
  const [taps] = index.shape;
  const uniforms = {
    taps,
    tap_strides: [index.strides[0], (weights ?? index).strides[0]],
    stride: x.strides[axis],
  };
  const source = wgsl`${{ uniforms }}${traversal.reader(x, [x.strides[axis]])}${indexReader(index, x.shape[axis])}
    ${weights && elementReader(weights)}
    fn value_at(at: element_places) -> ${traversal.typeOf(y)} {
      var sum = ${traversal.typeOf(y)}();
      for (var tap = 0u; tap < u.taps; tap++) {
        let position = ${index.name}_position(at.index + tap * u.tap_strides.x);
        if (position >= u.axis_size) { continue; }
        let value = ${x.name}_lanes(at.${x.name} + position * u.stride);
        ${weights ? `sum += ${weights.name}_at(at.weights + tap * u.tap_strides.y) * value;` : 'sum = value;'}
      }
      return sum;
    }`;
  passes.add(traversal.shader(QUAD_WORK * taps, source));
}
