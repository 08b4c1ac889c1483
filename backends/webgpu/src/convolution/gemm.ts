/**
 * The tiled GEMM, C = A B. A workgroup computes a tile of 64 rows (M) by 16, 32 or 64 columns (N), 16 of K at a time
 * through workgroup memory, and each thread keeps up to 8 x 8 sums in registers. Its callers bring the loaders and
 * the store. Columns are counted in quads.
 */
import { LOAD_QUADS, MAX_THREADS_N, MAX_TILE_QUADS, TILE_K, TILE_M } from '../tuning.js';
import { repeat, type Source, THREADS, wgsl } from '../wgsl/shader.js';

export interface Tile {
  /** Its width. */
  readonly quads: number;
  /** How many cover the columns. */
  readonly count: number;
}

/** Decided by channels alone, so that a new image size compiles nothing. */
export function tileFor(columnQuads: number): Tile {
  const tiles = [MAX_TILE_QUADS, MAX_TILE_QUADS / 2, MAX_TILE_QUADS / 4].map((quads) => ({
    quads,
    count: Math.ceil(columnQuads / quads),
  }));
  const cost = ({ quads, count }: Tile): number => count * (quads + LOAD_QUADS);
  return tiles.reduce((best, tile) => (cost(tile) < cost(best) ? tile : best));
}

export interface GemmOptions {
  readonly tile: Tile;
  /** How many of each four values of K can be anything but padding: 3 for an RGB image. */
  readonly lanes: number;
  /** Whether neighbouring threads should have neighbouring rows, as a planar result wants, or else columns. */
  readonly planar: boolean;
  /** Statements that set `k_tiles`, from `job` and `first_quad`. They may return. */
  readonly setup: string;
  /**
   * Statements that load the tiles for `k_tile`. a_tile[j * TILE_M + row] holds a row at k = 4j to 4j + 3, and
   * b_tile[k * QUADS + quad] four columns.
   */
  readonly load: string;
  /** Statements that store `sum`, of the tile's `row` and the whole matrix's `quad`. */
  readonly store: string;
}

/** Gives `fn run`, for `tile.count` workgroups to each job. */
export function gemm({ tile, lanes, planar, setup, load, store }: GemmOptions, columnQuads: number): Source {
  const threadsN = Math.min(tile.quads, MAX_THREADS_N);
  const threadsM = THREADS / threadsN;
  // A thread's register tile. Its rows and quads interleave with its neighbours', which avoids bank conflicts.
  const rows = TILE_M / threadsM;
  const quads = tile.quads / threadsN;
  const eachSum = (line: (sum: string, r: number, q: number) => string): string =>
    repeat(rows, (r) => repeat(quads, (q) => line(`sum${r}_${q}`, r, q)));

  const loadA = (r: number): string => `let a${r} = a_tile[j * TILE_M + own_row + ${r * threadsM}];`;
  const loadB = (q: number): string =>
    repeat(4, (k) => `let b${k}_${q} = b_tile[(4 * j + ${k}) * QUADS + own_quad + ${q * threadsN}];`);
  const accumulate = (sum: string, r: number, q: number): string =>
    `${sum} = ${sum} ${repeat(lanes, (k) => `+ a${r}[${k}] * b${k}_${q}`)};`;

  return wgsl`${{ uniforms: { column_tiles: tile.count, column_quads: columnQuads } }}
    const TILE_M = ${TILE_M}u;
    const QUADS = ${tile.quads}u;
    var<workgroup> a_tile: array<Quad, ${(TILE_K / 4) * TILE_M}>;
    var<workgroup> b_tile: array<Quad, ${TILE_K} * QUADS>;

    fn run(workgroup: u32, thread: u32) {
      let job = workgroup / u.column_tiles;
      let first_quad = workgroup % u.column_tiles * QUADS;
      ${setup}
      let own_row = thread ${planar ? `% ${threadsM}` : `/ ${threadsN}`};
      let own_quad = thread ${planar ? `/ ${threadsM}` : `% ${threadsN}`};
      ${eachSum((sum) => `var ${sum} = Quad();`)}

      for (var k_tile = 0u; k_tile < k_tiles; k_tile++) {
        ${load}
        workgroupBarrier();
        // The microkernel.
        for (var j = 0u; j < 4; j++) {
          ${repeat(quads, loadB)}
          ${repeat(rows, loadA)}
          ${eachSum(accumulate)}
        }
        workgroupBarrier();
      }

      var sums = array(${eachSum((sum) => `${sum},`)});
      for (var i = 0u; i < ${rows * quads}; i++) {
        let row = own_row + i / ${quads} * ${threadsM};
        let quad = first_quad + own_quad + i % ${quads} * ${threadsN};
        let sum = sums[i];
        if (quad < u.column_quads) { ${store} }
      }
    }`;
}
