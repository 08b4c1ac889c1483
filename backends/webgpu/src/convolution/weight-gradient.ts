/** The weights' gradient: a sum over all pixels, split among workgroups and then added up in a fixed order. */
import type { Step } from '../runtime/kernel.js';
import { emptySum } from '../wgsl/scatter.js';
import { forEach, repeat, type Shader, type Source, wgsl } from '../wgsl/shader.js';
import { bind, type Slot, scratch, writer } from '../wgsl/tensors.js';
import { NARROW } from './convolve.js';
import { matrixCore, TILE_ROWS, tileFor } from './matrix.js';
import { laneLoader } from './narrow.js';
import { countQuads, type Form, weightIndices } from './weights.js';
import {
  type Geometry,
  inGroups,
  type Operand,
  quadsOf,
  TAP_AT,
  windowLoader,
  windowsOf,
} from './windows.js';

/** Enough to fill a large GPU. */
const WANTED_THREADS = 2 ** 15;
/** Bounds a thread's time and its rounding error, as far as the memory for the parts allows. */
const LONGEST_SUM = 4096;
const MOST_PART_BYTES = 32 * 2 ** 20;

export interface Parts {
  readonly count: number;
  /** Gives the type `Quad` and `fn keep(part, quad, sum)`. */
  readonly source: Source;
  /** `indices` gives `weight_indices`. */
  total(output: Slot, indices: Source): Shader;
}

/** For sums of `pixels` terms, at least `shortest` in a part, which `threads` threads share. */
export function partsOf(
  name: string,
  quads: number,
  pixels: number,
  threads: number,
  shortest: number,
): Parts {
  const wanted = Math.max(Math.min(WANTED_THREADS / threads, pixels / shortest), pixels / LONGEST_SUM);
  const count = Math.max(1, Math.floor(Math.min(wanted, MOST_PART_BYTES / 16 / quads)));
  const sums = scratch(name, 4 * quads * count);
  const uniforms = { part_count: count, part_quads: quads };
  return {
    count,
    source: wgsl`${bind(sums, 'vec4f', true)}${{ uniforms }} alias Quad = vec4f;
      fn keep(part: u32, quad: u32, sum: Quad) { ${name}[part * u.part_quads + quad] = sum; }`,
    total: (output, indices) =>
      forEach(
        quads,
        16 * count,
        wgsl`${bind(sums, 'vec4f')}${{ uniforms }}${writer(output)}${indices}
        fn each(quad: u32) {
          var sum = vec4f();
          for (var part = 0u; part < u.part_count; part++) { sum += ${name}[part * u.part_quads + quad]; }
          let at = weight_indices(quad);
          ${repeat(4, (lane) => `if (at[${lane}] != NONE) { ${output.name}_set(at[${lane}], sum[${lane}]); }`)}
        }`,
      ),
  };
}

function totalOf(parts: Parts, geometry: Geometry, form: Form, output: Slot): Shader {
  return parts.total(output, weightIndices(geometry, form));
}

/** On the matrix core: a row is a tap and an input, the columns are dy's channels, and the depth is the pixels. */
export function correlateDense(geometry: Geometry, loader: Source, dy: Operand, output: Slot): Step[] {
  const { x, y, groups } = geometry;
  const windows = windowsOf(geometry, groups, quadsOf(x.channels / groups));
  const columnQuads = quadsOf(y.channels / groups);
  const tile = tileFor(columnQuads);
  const rowTiles = Math.ceil((4 * windows.steps) / TILE_ROWS);
  const tiles = groups * rowTiles * tile.count;
  const parts = partsOf(
    'weight_parts',
    countQuads(geometry, 'grouped'),
    windows.pixels,
    tiles * TILE_ROWS,
    256,
  );
  const partSlabs = Math.ceil(windows.pixels / 16 / parts.count);

  // A thread loads four pixels of one quad on each side, and transposes the left ones.
  const planar = x.layout === 'NCHW';
  const setup = `
    let first_step = job % u.row_tiles * ROWS / 4;
    let part = part_at(job / u.row_tiles % u.groups);
    let split = job / u.row_tiles / u.groups;
    let slabs = u.part_slabs;
    let depth = thread ${planar ? '% 4' : '/ 16'};
    let own = thread ${planar ? '/ 4' : '% 16'};
    let tap = tap_at(part, min(first_step + own, part.steps - 1));
    let channel = 4 * min(first_quad + own, u.column_quads - 1);`;
  const fill = `
    var a = mat4x4f();
    for (var k = 0u; k < 4; k++) {
      let index = 16 * (split * slabs + slab) + 4 * depth + k;
      var b = Quad();
      if (index < part.pixels) {
        let pixel = pixel_at(part, index);
        a[k] = left(part, pixel, tap);
        if (own < QUADS) {
          b = ${dy.name}_quad(${dy.name}_index(pixel.image, pixel.output, part.group * u.outputs + channel), u.outputs - channel);
        }
      }
      if (own < QUADS) { b_tile[(4 * depth + k) * QUADS + own] = b; }
    }
    a = transpose(a);
    ${repeat(4, (lane) => `a_tile[depth * ROWS + 4 * own + ${lane}] = a[${lane}];`)}`;
  const store = `
    let weight_row = 4 * first_step + row;
    if (weight_row < 4 * part.steps) { keep(split, (part.group * 4 * part.steps + weight_row) * u.column_quads + quad, sum); }`;
  const source = wgsl`${{ uniforms: { row_tiles: rowTiles, groups, part_slabs: partSlabs } }}
    ${windows.source}${TAP_AT}${parts.source}${loader}${dy.quads(inGroups(y, groups))}
    ${matrixCore({ tile, lanes: 4, alongRows: false, setup, fill, store }, columnQuads)}`;
  const workPerGroup = TILE_ROWS * 64 * tile.quads * partSlabs;
  return [
    { source, workgroups: tiles * parts.count, workPerGroup },
    totalOf(parts, geometry, 'grouped', output),
  ];
}

/** A thread sums one quad of weights over pixels at even intervals. */
function correlateNarrow(geometry: Geometry, x: Operand, dy: Operand, output: Slot): Step[] {
  const { y, groups } = geometry;
  const windows = windowsOf(geometry, 1, geometry.x.channels / groups);
  const quads = countQuads(geometry, 'lanewise');
  const parts = partsOf('weight_parts', quads, windows.pixels, quads, 16);
  const planar = y.layout === 'NCHW';
  const source = wgsl`${windows.source}${TAP_AT}${parts.source}${laneLoader(geometry, x)}${dy.quads(inGroups(y, 1))}
    fn each(index: u32) {
      let split = index ${planar ? '% u.part_count' : '/ u.part_quads'};
      let weights = index ${planar ? '/ u.part_count' : '% u.part_quads'};
      let row_quads = (u.channels + 3) / 4;
      let quad = weights % row_quads;
      let part = part_at(0);
      let tap = tap_at(part, weights / row_quads);
      var sum = Quad();
      for (var i = split; i < part.pixels; i += u.part_count) {
        let pixel = pixel_at(part, i);
        sum += lanes(pixel, tap, quad) * ${dy.name}_quad(${dy.name}_index(pixel.image, pixel.output, 4 * quad), u.channels - 4 * quad);
      }
      keep(split, weights, sum);
    }`;
  return [
    forEach(quads * parts.count, (128 * windows.pixels) / parts.count, source),
    totalOf(parts, geometry, 'lanewise', output),
  ];
}

/** `geometry` is not transposed. */
export function correlate(geometry: Geometry, x: Operand, dy: Operand, output: Slot): Step[] {
  const { batch, height, width, channels } = geometry.y;
  if (output.elements === 0 || batch * height * width === 0) return emptySum(output);
  if (geometry.groups > 1 && channels / geometry.groups <= NARROW)
    return correlateNarrow(geometry, x, dy, output);
  return correlateDense(geometry, windowLoader(geometry, x), dy, output);
}
