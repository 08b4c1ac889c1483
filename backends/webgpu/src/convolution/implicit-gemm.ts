/** A convolution as an implicit GEMM: M is the pixels, N the output channels, and K the taps times the input channels. */
import { TILE_K, TILE_M } from '../tuning.js';
import { type Shader, type Source, wgsl } from '../wgsl/shader.js';
import type { Slot } from '../wgsl/tensors.js';
import { epilogue, type Result } from './epilogue.js';
import { gemm, tileFor } from './gemm.js';
import { groupedPacking, packedWeights } from './weights.js';
import { type Geometry, inGroups, quadsOf, type Windows, windowsOf } from './windows.js';

/** Gives `fn first_weight(part, tap)`: the first of the tap's four rows in `packed`. */
export const FIRST_WEIGHT: string = `fn first_weight(part: Part, tap: Tap) -> u32 {
  return ((part.group * u.kernel.x * u.kernel.y + tap_index(part, tap)) * u.depth + tap.step) * 4 * u.column_quads;
}`;

/** Gives `fn store_c(part, pixel, quad, sum)`. */
export function intoResult({ y, groups }: Geometry, result: Result): Source {
  return wgsl`${epilogue(result, inGroups(y, groups))}
    fn store_c(part: Part, pixel: Pixel, quad: u32, sum: Quad) {
      epilogue(pixel, part.group * u.outputs + 4 * quad, u.outputs - 4 * quad, sum);
    }`;
}

export interface GemmProblem {
  readonly windows: Windows;
  /** Binds `packed`, and gives `load_a`. */
  readonly source: Source;
  /** Gives `store_c`. */
  readonly result: Source;
  readonly columnQuads: number;
  readonly planar: boolean;
  readonly lanes: number;
}

/** Statements with which a workgroup takes only some of K, for split-K, or some of M. */
export interface Slice {
  /** They may move `first` and `end`, the rows, and `tap` and `steps`, the range of K. */
  readonly setup?: string;
  /** They may store a sum before `store_c` does. */
  readonly store?: string;
}

export function implicitGemm(
  { windows, source, result, columnQuads, planar, lanes }: GemmProblem,
  { setup: narrowing = '', store: diversion = '' }: Slice = {},
): Shader {
  const tile = tileFor(columnQuads);
  const setup = `
    let part = part_at(job % u.parts);
    var first = job / u.parts * TILE_M;
    var end = part.pixels;
    var tap = Tap();
    var steps = part.steps;
    ${narrowing}
    if (first >= end) { return; }
    let k_tiles = (steps + 3) / 4;
    let pixel = pixel_at(part, min(first + thread, end - 1));
    // Threads beyond the tile of B load its first rows again, and so stay in bounds.
    let weight = thread / QUADS % 4 * u.column_quads + min(first_quad + thread % QUADS, u.column_quads - 1);`;
  const load = `
    for (var j = 0u; j < 4; j++) {
      var a = Quad();
      var b = Quad();
      if (4 * k_tile + j < steps) {
        a = load_a(part, pixel, tap);
        b = packed[first_weight(part, tap) + weight];
        tap = next_tap(part, tap);
      }
      a_tile[j * TILE_M + thread] = a;
      if (thread < 4 * QUADS) { b_tile[j * 4 * QUADS + thread] = b; }
    }`;
  const store = `
    if (first + row >= end) { continue; }
    ${diversion}
    store_c(part, pixel_at(part, first + row), quad, sum);`;
  return {
    source: wgsl`${{ uniforms: { parts: windows.parts } }}${windows.source}${source}${result}${FIRST_WEIGHT}
      ${gemm({ tile, lanes, planar, setup, load, store }, columnQuads)}`,
    workgroups: Math.ceil(windows.pixels / TILE_M) * windows.parts * tile.count,
    workPerGroup: TILE_M * 4 * tile.quads * (4 * windows.steps + TILE_K),
  };
}

/** `loader` gives `load_a`. */
export function gemmProblem(geometry: Geometry, loader: Source, weight: Slot, result: Result): GemmProblem {
  const { x, y, groups } = geometry;
  return {
    windows: windowsOf(geometry, groups, quadsOf(x.channels / groups)),
    source: wgsl`${packedWeights(geometry, groupedPacking(geometry), weight)}${loader}`,
    result: intoResult(geometry, result),
    columnQuads: quadsOf(y.channels / groups),
    planar: y.layout === 'NCHW',
    lanes: Math.min(x.channels / groups || 1, 4),
  };
}
