/** `scan@1`. A long line goes in chunks: their totals first, and then each chunk from the sum of those before it. */
import type { ScanParams } from '@visionops/core/primitives';
import { operation } from '../expression/evaluator.js';
import { scalarFor, typeOf } from '../expression/scalars.js';
import { ELEMENT_WORK, MIN_SPLIT_ELEMENTS } from '../tuning.js';
import { forEach, type Source, wgsl } from '../wgsl/shader.js';
import { elementReader, elementWriter } from './access.js';
import type { Passes } from './passes.js';
import { coordinate, countOf, locator, type Named, nestOf, pinned, type View } from './views.js';

export function scan(passes: Passes, { axis }: ScanParams, { x }: Named<View>, { y }: Named<View>): void {
  const scalar = scalarFor(y.dtype);
  const length = y.shape[axis];
  // The square root makes a thread's two loops equally long.
  const chunk = Math.max(MIN_SPLIT_ELEMENTS, Math.ceil(Math.sqrt(length)));
  const shape = y.shape.with(axis, Math.ceil(length / chunk));
  const totals = passes.temporary(shape, y.dtype, y);
  const views = { x: pinned(x, axis), y: pinned(y, axis), totals: pinned(totals, axis) };
  const nest = nestOf(shape, { ...views, chunk: coordinate(shape.length, axis) }, totals);
  const uniforms = { length, chunk, strides: [x.strides[axis], y.strides[axis], totals.strides[axis], 0] };
  const add = (value: string): string => `sum = ${operation(scalar, 'add', ['sum', value])};`;

  const forEachChunk = (source: Source, { before = '', during = '', after = '' }): void => {
    const each = wgsl`${{ uniforms }}${locator('chunk_at', nest)}${elementReader(x)}${source}
      fn each(i: u32) {
        let at = chunk_at(i);
        var sum = ${typeOf(scalar)}();
        ${before}
        for (var k = at.chunk * u.chunk; k < min((at.chunk + 1) * u.chunk, u.length); k++) {
          ${add(`${x.name}_at(at.x + k * u.strides.x)`)}
          ${during}
        }
        ${after}
      }`;
    passes.add(forEach(countOf(shape), 3 * ELEMENT_WORK * chunk, each));
  };

  const during = `${y.name}_set(at.y + k * u.strides.y, sum);`;
  if (length <= chunk) {
    forEachChunk(elementWriter(y), { during });
    return;
  }
  forEachChunk(elementWriter(totals), {
    after: `${totals.name}_set(at.totals + at.chunk * u.strides.z, sum);`,
  });
  const before = `for (var k = 0u; k < at.chunk; k++) { ${add(`${totals.name}_at(at.totals + k * u.strides.z)`)} }`;
  forEachChunk(wgsl`${elementReader(totals)}${elementWriter(y)}`, { before, during });
}
