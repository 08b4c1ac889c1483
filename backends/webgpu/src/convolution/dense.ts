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

/** Gives `fn take(part, pixel, quad, sum)`. */
export function intoResult({ y, groups }: Geometry, result: Result): Source {
  return wgsl`${epilogue(result, inGroups(y, groups))}
    fn take(part: Part, pixel: Pixel, quad: u32, sum: Quad) {
      finish(pixel, part.group * u.outputs + 4 * quad, u.outputs - 4 * quad, sum);
    }`;
}

export interface DenseProblem {
  readonly windows: Windows;
  /** Binds `packed`, and gives `left`. */
  readonly source: Source;
  /** Gives `take`. */
  readonly result: Source;
  readonly columnQuads: number;
  readonly planar: boolean;
  /** The first pixel and the end, if not all are wanted. */
  readonly range?: readonly [number, number];
  readonly lanes?: number;
}

/** Statements with which several workgroups share each sum. */
export interface Sharing {
  /** They move `first` to its tile, and narrow `tap` and `steps` to one share. */
  readonly setup: string;
  /** They may take a sum before `take` does. */
  readonly store: string;
}

export function multiplyWindows(
  { windows, source, result, columnQuads, planar, range = [0, windows.pixels], lanes = 4 }: DenseProblem,
  sharing?: Sharing,
): Shader {
  const tile = tileFor(columnQuads);
  const setup = `
    let part = part_at(job % u.parts);
    var first = u.range.x + job / u.parts * ROWS;
    var tap = Tap();
    var steps = part.steps;
    ${sharing?.setup ?? ''}
    let end = min(part.pixels, u.range.y);
    if (first >= end) { return; }
    let slabs = (steps + 3) / 4;
    let pixel = pixel_at(part, min(first + thread, end - 1));
    let weight = thread / QUADS * u.column_quads + min(first_quad + thread % QUADS, u.column_quads - 1);`;
  const fill = `
    for (var j = 0u; j < 4; j++) {
      var a = Quad();
      var b = Quad();
      if (4 * slab + j < steps) {
        a = left(part, pixel, tap);
        b = packed[first_weight(part, tap) + weight];
        tap = next_tap(part, tap);
      }
      a_tile[j * ROWS + thread] = a;
      if (thread < 4 * QUADS) { b_tile[j * 4 * QUADS + thread] = b; }
    }`;
  const store = `
    if (first + row >= end) { continue; }
    ${sharing?.store ?? ''}
    take(part, pixel_at(part, first + row), quad, sum);`;
  const uniforms = { parts: windows.parts, range };
  return {
    source: wgsl`${{ uniforms }}${windows.source}${source}${result}${FIRST_WEIGHT}
      ${matrixCore({ tile, lanes, alongRows: planar, setup, fill, store }, columnQuads)}`,
    workgroups: Math.ceil((range[1] - range[0]) / TILE_ROWS) * windows.parts * tile.count,
    workPerGroup: TILE_ROWS * 16 * tile.quads * (windows.steps + 4),
  };
}

/** `loader` gives `left`. */
export function denseProblem(geometry: Geometry, loader: Source, weight: Slot, result: Result): DenseProblem {
  const { x, y, groups } = geometry;
  return {
    windows: windowsOf(geometry, groups, quadsOf(x.channels / groups)),
    source: wgsl`${packedWeights(geometry, 'grouped', weight)}${loader}`,
    result: intoResult(geometry, result),
    columnQuads: quadsOf(y.channels / groups),
    planar: y.layout === 'NCHW',
    lanes: Math.min(x.channels / groups || 1, 4),
  };
}
