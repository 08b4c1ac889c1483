/** `copy@1`: a map of each piece, or a tiled transpose where the two sides run along different axes. */
import type { CopyParams } from '@visionops/core/primitives';
import { scalarFor, typeOf } from '../expression/scalars.js';
import { constant, operand } from '../expression/term.js';
import { ELEMENT_WORK, SECTOR_LANES, TRANSPOSE_TILE } from '../tuning.js';
import { type Shader, THREADS, wgsl } from '../wgsl/shader.js';
import { elementReader, elementWriter } from './access.js';
import { map } from './map.js';
import type { Passes } from './passes.js';
import { countOf, locator, type Named, type Nest, nestOf, type Strided, type View } from './views.js';

/** A tile passes through workgroup memory, so that both the loads and the stores coalesce. x runs along `loop`. */
function transpose(x: View, y: View, { sizes, views }: Nest, loop: number): Shader {
  const tiles = sizes.map((size, i) => (i === 0 || i === loop ? Math.ceil(size / TRANSPOSE_TILE) : size));
  const uniforms = {
    size: [sizes[loop], sizes[0]],
    x_strides: [1, views.x.strides[0]],
    y_strides: [views.y.strides[loop], views.y.strides[0]],
  };
  const moves = (...axes: number[]): number[] => sizes.map((_, i) => (axes.includes(i) ? TRANSPOSE_TILE : 0));
  const byTile = ({ strides, offset }: Strided): Strided => ({
    strides: strides.map((stride, i) => stride * (moves(0, loop)[i] || 1)),
    offset,
  });
  const corners = {
    x: byTile(views.x),
    y: byTile(views.y),
    along_x: { strides: moves(loop), offset: 0 },
    along_y: { strides: moves(0), offset: 0 },
  };
  const source = wgsl`${{ uniforms }}${elementReader(x)}${elementWriter(y)}
    ${locator('corner_of', { sizes: tiles, views: corners })}
    const SIDE = ${TRANSPOSE_TILE}u;
    // The spare column puts a column's elements in different banks.
    var<workgroup> tile: array<array<${typeOf(scalarFor(x.dtype))}, SIDE + 1>, SIDE>;

    fn run(workgroup: u32, thread: u32) {
      let corner = corner_of(workgroup);
      let left = u.size - vec2(corner.along_x, corner.along_y);
      for (var i = thread; i < SIDE * SIDE; i += ${THREADS}) {
        let at = vec2(i % SIDE, i / SIDE);
        if (all(at < left)) { tile[at.y][at.x] = ${x.name}_at(corner.x + dot(at, u.x_strides)); }
      }
      workgroupBarrier();
      for (var i = thread; i < SIDE * SIDE; i += ${THREADS}) {
        let at = vec2(i / SIDE, i % SIDE);
        if (all(at < left)) { ${y.name}_set(corner.y + dot(at, u.y_strides), tile[at.y][at.x]); }
      }
    }`;
  return { source, workgroups: countOf(tiles), workPerGroup: 2 * ELEMENT_WORK * TRANSPOSE_TILE ** 2 };
}

/** x and y have one shape and one dtype. */
export function copyView(passes: Passes, x: View, y: View): void {
  const nest = nestOf(y.shape, { x, y }, y);
  const loop = nest.views.x.strides.indexOf(1);
  const isWide = loop > 0 && Math.min(nest.sizes[0], nest.sizes[loop]) >= SECTOR_LANES;
  if (isWide && nest.views.x.strides[0] !== 0) passes.add(transpose(x, y, nest, loop));
  else map(passes, operand(x), scalarFor(y.dtype), y);
}

/** The fill if it shows anywhere, and then each piece into its box of y. */
export function copy(
  passes: Passes,
  { fill, pieces }: CopyParams,
  inputs: Named<View>,
  { y }: Named<View>,
): void {
  const covered = pieces.reduce((sum, _, key) => sum + inputs[key].elements, 0);
  if (covered < y.elements) map(passes, constant(fill), scalarFor(y.dtype), y);
  for (const [key, { start, step }] of pieces.entries()) {
    const { name, shape, elements } = inputs[key];
    if (elements === 0) continue;
    const offset = start.reduce((sum, first, axis) => sum + first * y.strides[axis], y.offset);
    const strides = y.strides.map((stride, axis) => stride * step[axis]);
    // Under one name, the pieces share a shader.
    copyView(
      passes,
      { ...inputs[key], name: 'piece', buffer: name },
      { ...y, shape, elements, strides, offset },
    );
  }
}
