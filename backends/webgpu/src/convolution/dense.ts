/** A convolution on the matrix core: a row is a pixel, and the depth is its taps times its input channels. */
import { type Shader, type Source, wgsl } from '../wgsl/shader.js';
import type { Slot } from '../wgsl/tensors.js';
import { epilogue, type Result } from './epilogue.js';
import { matrixCore, TILE_ROWS, tileFor } from './matrix.js';
import { packedWeights } from './weights.js';
import { type Geometry, inGroups, quadsOf, type Windows, windowsOf } from './windows.js';

/** Gives `fn first_weight(part, tap)`: the first of the tap's four rows in `packed`. */
export const FIRST_WEIGHT: string = `fn first_weight(part: Part, tap: Tap) -> u32 {
  return ((part.group * u.kernel.x * u.kernel.y + tap_index(part, tap)) * u.depth + tap.step) * 4 * u.column_quads;
}`;

/** Gives `fn take(part, index, quad, sum)`, for the part's pixel `index`. */
export function intoResult({ y, groups }: Geometry, result: Result): Source {
  return wgsl`${epilogue(result, inGroups(y, groups))}
    fn take(part: Part, index: u32, quad: u32, sum: Quad) {
      finish(pixel_at(part, index), part.group * u.outputs + 4 * quad, u.outputs - 4 * quad, sum);
    }`;
}

export interface DenseProblem {
  readonly windows: Windows;
  /** Binds `packed`, and gives `left` and `take`. */
  readonly source: Source;
  readonly columnQuads: number;
  readonly planar: boolean;
  /** The first pixel and the end, if not all are wanted. */
  readonly range?: readonly [number, number];
}

export function multiplyWindows({
  windows,
  source,
  columnQuads,
  planar,
  range = [0, windows.pixels],
}: DenseProblem): Shader {
  const tile = tileFor(columnQuads);
  const setup = `
    let part = part_at(job % u.parts);
    let first = u.range.x + job / u.parts * ROWS;
    let end = min(part.pixels, u.range.y);
    if (first >= end) { return; }
    let slabs = (part.steps + 3) / 4;
    let pixel = pixel_at(part, min(first + thread, end - 1));
    let weight = thread / QUADS * u.column_quads + min(first_quad + thread % QUADS, u.column_quads - 1);
    var tap = Tap();`;
  const fill = `
    for (var j = 0u; j < 4; j++) {
      var a = Quad();
      var b = Quad();
      if (4 * slab + j < part.steps) {
        a = left(part, pixel, tap);
        b = packed[first_weight(part, tap) + weight];
        tap = next_tap(part, tap);
      }
      a_tile[j * ROWS + thread] = a;
      if (thread < 4 * QUADS) { b_tile[j * 4 * QUADS + thread] = b; }
    }`;
  const store = 'if (first + row < end) { take(part, first + row, quad, sum); }';
  return {
    source: wgsl`${{ uniforms: { parts: windows.parts, range } }}${windows.source}${source}${FIRST_WEIGHT}
      ${matrixCore({ tile, alongRows: planar, setup, fill, store }, columnQuads)}`,
    workgroups: Math.ceil((range[1] - range[0]) / TILE_ROWS) * windows.parts * tile.count,
    workPerGroup: TILE_ROWS * 16 * tile.quads * (windows.steps + 4),
  };
}

/** `loader` gives `left`. */
export function convolveDense(geometry: Geometry, loader: Source, weight: Slot, result: Result): Shader {
  const { x, y, groups } = geometry;
  return multiplyWindows({
    windows: windowsOf(geometry, groups, quadsOf(x.channels / groups)),
    source: wgsl`${packedWeights(geometry, 'grouped', weight)}${loader}${intoResult(geometry, result)}`,
    columnQuads: quadsOf(y.channels / groups),
    planar: y.layout === 'NCHW',
  });
}
