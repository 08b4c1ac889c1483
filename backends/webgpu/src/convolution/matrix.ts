/**
 * The matrix core. A workgroup multiplies 64 rows by up to 64 columns, 16 deep at a time through workgroup
 * memory, and each thread keeps up to 8 x 8 sums in registers. What fills the tiles and takes the sums varies.
 */
import { repeat, type Source, THREADS, wgsl } from '../wgsl/shader.js';

export const TILE_ROWS: number = THREADS;

export interface Tile {
  /** Its width. */
  readonly quads: number;
  /** How many cover the columns. */
  readonly count: number;
}

/** Decided by channels alone. A narrower tile loads more for each multiplication, as if 4 quads wider. */
export function tileFor(columnQuads: number): Tile {
  const tiles = [16, 8, 4].map((quads) => ({ quads, count: Math.ceil(columnQuads / quads) }));
  const cost = ({ quads, count }: Tile): number => count * (quads + 4);
  return tiles.reduce((best, tile) => (cost(tile) < cost(best) ? tile : best));
}

export interface Product {
  readonly tile: Tile;
  /** How many of each four depths can hold anything but padding: 3 for an RGB image. */
  readonly lanes: number;
  /** Whether neighbouring threads should have neighbouring rows, as a planar result wants, or else columns. */
  readonly alongRows: boolean;
  /** Statements that set `slabs`, from `job` and `first_quad`. They may return. */
  readonly setup: string;
  /**
   * Statements that fill the tiles for `slab`. a_tile[j * ROWS + row] holds depths 4j to 4j + 3 of a row, and
   * b_tile[depth * QUADS + quad] four columns.
   */
  readonly fill: string;
  /** Statements that take `sum`, of the tile's `row` and the whole matrix's `quad`. */
  readonly store: string;
}

/** Gives `fn run`, for `tile.count` workgroups to each job. */
export function matrixCore(
  { tile, lanes, alongRows, setup, fill, store }: Product,
  columnQuads: number,
): Source {
  const across = Math.min(tile.quads, 8);
  const down = THREADS / across;
  const [rows, quads] = [TILE_ROWS / down, tile.quads / across];
  const eachSum = (line: (r: number, q: number) => string, separator?: string): string =>
    repeat(rows * quads, (i) => line(Math.floor(i / quads), i % quads), separator);

  // A thread's rows and quads are interleaved with its neighbours', so that no two meet in a memory bank.
  return wgsl`${{ uniforms: { column_tiles: tile.count, column_quads: columnQuads } }}
    const ROWS = ${TILE_ROWS}u;
    const QUADS = ${tile.quads}u;
    var<workgroup> a_tile: array<Quad, 4 * ROWS>;
    var<workgroup> b_tile: array<Quad, 16 * QUADS>;

    fn run(workgroup: u32, thread: u32) {
      let job = workgroup / u.column_tiles;
      let first_quad = workgroup % u.column_tiles * QUADS;
      ${setup}
      let own_row = thread ${alongRows ? `% ${down}` : `/ ${across}`};
      let own_quad = thread ${alongRows ? `/ ${down}` : `% ${across}`};
      ${eachSum((r, q) => `var sum${r}_${q} = Quad();`)}

      for (var slab = 0u; slab < slabs; slab++) {
        ${fill}
        workgroupBarrier();
        for (var j = 0u; j < 4; j++) {
          ${repeat(4 * quads, (i) => `let b${i % 4}_${i >> 2} = b_tile[(4 * j + ${i % 4}) * QUADS + own_quad + ${(i >> 2) * across}];`)}
          ${repeat(rows, (r) => `let a${r} = a_tile[j * ROWS + own_row + ${r * down}];`)}
          ${eachSum((r, q) => `sum${r}_${q} = sum${r}_${q} + ${repeat(lanes, (k) => `a${r}[${k}] * b${k}_${q}`, ' + ')};`)}
        }
        workgroupBarrier();
      }

      var sums = array(${eachSum((r, q) => `sum${r}_${q}`, ', ')});
      for (var i = 0u; i < ${rows * quads}; i++) {
        let row = own_row + i / ${quads} * ${down};
        let quad = first_quad + own_quad + i % ${quads} * ${across};
        let sum = sums[i];
        if (quad < u.column_quads) { ${store} }
      }
    }`;
}
