/** The weight gradient: im2col(x) transposed, times dy. */

import type { Step } from '../runtime/kernel.js';
import {
  MAX_DIRECT_OUTPUTS,
  MIN_DIRECT_PIXELS,
  MIN_GEMM_PIXELS,
  QUAD_WORK,
  TILE_K,
  TILE_M,
} from '../tuning.js';
import { emptySum } from '../wgsl/scatter.js';
import { forEach, repeat, type Source, THREADS, wgsl } from '../wgsl/shader.js';
import type { Slot } from '../wgsl/tensors.js';
import { laneLoader } from './direct.js';
import { gemm, tileFor } from './gemm.js';
import { partialSums } from './partial-sums.js';
import { countQuads, groupedPacking, lanewisePacking, weightIndices } from './weights.js';
import {
  type Geometry,
  im2colLoader,
  inGroups,
  type Operand,
  quadsOf,
  TAP_AT,
  windowsOf,
} from './windows.js';

/** As a GEMM: M is the taps times the input channels, N is dy's channels, and K is the pixels. `loader` gives `load_a`. */
export function gemmWeightGradient(geometry: Geometry, loader: Source, dy: Operand, output: Slot): Step[] {
  const { x, y, groups } = geometry;
  const windows = windowsOf(geometry, groups, quadsOf(x.channels / groups));
  const columnQuads = quadsOf(y.channels / groups);
  const tile = tileFor(columnQuads);
  const rowTiles = Math.ceil((4 * windows.steps) / TILE_M);
  const packing = groupedPacking(geometry);
  const tiles = groups * rowTiles * tile.count;
  const partials = partialSums({
    name: 'weight_partials',
    quads: countQuads(packing),
    pixels: windows.pixels,
    threads: tiles * THREADS,
    minPixels: MIN_GEMM_PIXELS,
  });
  const kTiles = Math.ceil(windows.pixels / TILE_K / partials.splits);

  // A thread loads four pixels of one quad on each side, and transposes those of A.
  const planar = x.layout === 'NCHW';
  const setup = `
    let first_step = job % u.row_tiles * TILE_M / 4;
    let part = part_at(job / u.row_tiles % u.groups);
    let split = job / u.row_tiles / u.groups;
    let k_tiles = u.k_tiles;
    let k_quad = thread ${planar ? '% 4' : '/ 16'};
    let own = thread ${planar ? '/ 4' : '% 16'};
    let tap = tap_at(part, min(first_step + own, part.steps - 1));
    let channel = 4 * min(first_quad + own, u.column_quads - 1);`;
  const load = `
    var a = mat4x4f();
    for (var k = 0u; k < 4; k++) {
      let index = ${TILE_K} * (split * k_tiles + k_tile) + 4 * k_quad + k;
      var b = Quad();
      if (index < part.pixels) {
        let pixel = pixel_at(part, index);
        a[k] = load_a(part, pixel, tap);
        let i = ${dy.name}_index(pixel.image, pixel.output, part.group * u.outputs + channel);
        if (own < QUADS) { b = ${dy.name}_quad(i, u.outputs - channel); }
      }
      if (own < QUADS) { b_tile[(4 * k_quad + k) * QUADS + own] = b; }
    }
    a = transpose(a);
    ${repeat(4, (lane) => `a_tile[k_quad * TILE_M + 4 * own + ${lane}] = a[${lane}];`)}`;
  const store = `
    let weight_row = 4 * first_step + row;
    if (weight_row < 4 * part.steps) {
      store_partial(split, (part.group * 4 * part.steps + weight_row) * u.column_quads + quad, sum);
    }`;
  const source = wgsl`${{ uniforms: { row_tiles: rowTiles, groups, k_tiles: kTiles } }}
    ${windows.source}${TAP_AT}${partials.source}${loader}${dy.quads(inGroups(y, groups))}
    ${gemm({ tile, lanes: 4, planar: false, setup, load, store }, columnQuads)}`;
  const workPerGroup = TILE_M * 4 * tile.quads * TILE_K * kTiles;
  return [
    { source, workgroups: tiles * partials.splits, workPerGroup },
    partials.reduce(output, weightIndices(geometry, packing)),
  ];
}

/** A thread sums one quad of weights over pixels at even intervals. */
function directWeightGradient(geometry: Geometry, x: Operand, dy: Operand, output: Slot): Step[] {
  const { y, groups } = geometry;
  const windows = windowsOf(geometry, 1, geometry.x.channels / groups);
  const packing = lanewisePacking(geometry);
  const quads = countQuads(packing);
  const partials = partialSums({
    name: 'weight_partials',
    quads,
    pixels: windows.pixels,
    threads: quads,
    minPixels: MIN_DIRECT_PIXELS,
  });
  const planar = y.layout === 'NCHW';
  const source = wgsl`${windows.source}${TAP_AT}${partials.source}${laneLoader(geometry, x)}${dy.quads(inGroups(y, 1))}
    fn each(index: u32) {
      let split = index ${planar ? '% u.splits' : '/ u.split_quads'};
      let weights = index ${planar ? '/ u.splits' : '% u.split_quads'};
      let row_quads = (u.channels + 3) / 4;
      let quad = weights % row_quads;
      let part = part_at(0);
      let tap = tap_at(part, weights / row_quads);
      var sum = Quad();
      for (var k = split; k < part.pixels; k += u.splits) {
        let pixel = pixel_at(part, k);
        let i = ${dy.name}_index(pixel.image, pixel.output, 4 * quad);
        sum += load_lanes(pixel, tap, quad) * ${dy.name}_quad(i, u.channels - 4 * quad);
      }
      store_partial(split, weights, sum);
    }`;
  return [
    forEach(quads * partials.splits, (2 * QUAD_WORK * windows.pixels) / partials.splits, source),
    partials.reduce(output, weightIndices(geometry, packing)),
  ];
}

/** `geometry` is not transposed. */
export function weightGradient(geometry: Geometry, x: Operand, dy: Operand, output: Slot): Step[] {
  const { batch, height, width, channels } = geometry.y;
  if (output.elements === 0 || batch * height * width === 0) return emptySum(output);
  if (geometry.groups > 1 && channels / geometry.groups <= MAX_DIRECT_OUTPUTS)
    return directWeightGradient(geometry, x, dy, output);
  return gemmWeightGradient(geometry, im2colLoader(geometry, x), dy, output);
}
