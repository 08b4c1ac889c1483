/** `gemm@1` and `gemm@2`: the convolutions' GEMM between strided loaders, or for a thin product a reduction. */
import type { Epilogue } from '@visionops/core/convolution';
import { gemm, tileFor } from '../convolution/gemm.js';
import { quadsOf } from '../convolution/windows.js';
import { evaluator } from '../expression/evaluator.js';
import { DTYPE_OF, type Scalar, scalarFor } from '../expression/scalars.js';
import { apply, operand, operandsOf, type Term, termOf } from '../expression/term.js';
import { MAX_THIN_SIDE, MIN_SPLIT_STEPS, TARGET_WORKGROUPS, TILE_K, TILE_M } from '../tuning.js';
import { MAX_BINDINGS, quadOf, type Shader, type Source, THREADS, wgsl } from '../wgsl/shader.js';
import { type QuadImage, quadReader, quadWriter } from '../wgsl/tensors.js';
import { elementReader } from './access.js';
import { joined } from './leaves.js';
import type { Passes } from './passes.js';
import { reduce } from './reduce.js';
import { coordinate, countOf, locator, type Named, nestOf, type View } from './views.js';

/** Stands for the product in the term that finishes it. */
const PRODUCT = apply('sum');

/** The matrices as an image whose pixels are their rows, and whose channels are their columns. */
function inQuads({ shape, strides, offset }: View): QuadImage {
  const axis = shape.length - 1;
  const whole = shape[axis] % 4 === 0;
  const isAligned = (stride: number, i: number): boolean => i === axis || shape[i] === 1 || stride % 4 === 0;
  const isVector = strides[axis] === 1 && offset % 4 === 0 && strides.every(isAligned);
  const steps = { batchStride: 1, pixelStride: strides[axis - 1], channelStride: strides[axis] };
  return { image: { layout: isVector ? 'NHWC' : 'NCHW', ...steps } as QuadImage['image'], whole };
}

/** Gives `fn finished(matrix, row, columns, sum)`. */
function finisher(finish: Term, scalar: Scalar): Source {
  const { source, call } = evaluator('evaluate', finish, scalar, (term) => term === PRODUCT);
  const readers = operandsOf(finish).map(
    (view) => wgsl`${elementReader(view)}${{ uniforms: { [`${view.name}_steps`]: view.strides.slice(-2) } }}`,
  );
  const resultAt = (lane: number): string =>
    call(({ view }) => {
      const name = view?.name;
      return name
        ? `${name}_at(matrix.${name} + dot(vec2(row, columns[${lane}]), u.${name}_steps))`
        : `sum[${lane}]`;
    });
  return wgsl`${joined(readers)}${source}
    fn finished(matrix: matrix_at_places, row: u32, columns: vec4u, sum: Quad) -> Quad { return ${quadOf(resultAt)}; }`;
}

/** Each view has a first axis for the splits of K, and then the batch's. */
function tiled(a: View, b: View, y: View, finish: Term): Shader {
  const [splits, ...batch] = y.shape.slice(0, -2);
  const [m, n] = y.shape.slice(-2);
  const depth = a.shape[a.shape.length - 1];
  const scalar = scalarFor(y.dtype);
  const tile = tileFor(quadsOf(n));
  const rowTiles = Math.ceil(m / TILE_M);
  const kTiles = Math.ceil(depth / splits / TILE_K);
  const operands = Object.fromEntries(operandsOf(finish).map((view) => [view.name, view]));
  const views = { ...operands, a, b, y, split: coordinate(y.shape.length, 0) };
  // Neighbouring threads load what is adjacent in B.
  const bRunsDown = Math.abs(b.strides[b.shape.length - 2]) < Math.abs(b.strides[b.shape.length - 1]);

  const setup = `
    let matrix = matrix_at(job / u.row_tiles);
    let first_row = job % u.row_tiles * TILE_M;
    let k_tiles = u.k_tiles;`;
  const load = `
    let first_k = (matrix.split * k_tiles + k_tile) * ${TILE_K};
    for (var j = 0u; j < 4; j++) {
      let k = first_k + 4 * j;
      var a = Quad();
      if (k < u.depth) { a = ${a.name}_quad(${a.name}_index(matrix.a, min(first_row + thread, u.m - 1), k), u.depth - k); }
      a_tile[j * TILE_M + thread] = a;
    }
    for (var i = thread; i < ${TILE_K} * QUADS; i += ${THREADS}) {
      let at = ${bRunsDown ? `vec2(i % ${TILE_K}, i / ${TILE_K})` : 'vec2(i / QUADS, i % QUADS)'};
      let k = first_k + at.x;
      let column = 4 * (first_quad + at.y);
      var b = Quad();
      if (k < u.depth && column < u.n) { b = ${b.name}_quad(${b.name}_index(matrix.b, k, column), u.n - column); }
      b_tile[at.x * QUADS + at.y] = b;
    }`;
  const store = `
    if (first_row + row >= u.m) { continue; }
    let value = finished(matrix, first_row + row, min(4 * quad + vec4u(0, 1, 2, 3), vec4(u.n - 1)), sum);
    ${y.name}_set_quad(${y.name}_index(matrix.y, first_row + row, 4 * quad), u.n - 4 * quad, value);`;
  const planar = Math.abs(y.strides[y.shape.length - 2]) === 1 && m > 1;
  const source = wgsl`${{ uniforms: { m, n, depth, row_tiles: rowTiles, k_tiles: kTiles } }}
    alias Quad = vec4<${scalar}>;
    ${quadReader(a, inQuads(a))}${quadReader(b, inQuads(b))}${quadWriter(y, inQuads(y))}
    ${locator('matrix_at', nestOf([splits, ...batch], views, y))}${finisher(finish, scalar)}
    ${gemm({ tile, lanes: 4, planar, setup, load, store }, quadsOf(n))}`;
  const workgroups = splits * countOf(batch) * rowTiles * tile.count;
  return { source, workgroups, workPerGroup: TILE_M * 4 * tile.quads * TILE_K * (kTiles + 1) };
}

/** The view with one more axis, along which it does not move. */
function repeated(view: View, axis: number, size: number): View {
  return { ...view, shape: view.shape.toSpliced(axis, 0, size), strides: view.strides.toSpliced(axis, 0, 0) };
}

export function matmul(
  passes: Passes,
  { epilogue }: { readonly epilogue?: Epilogue },
  inputs: Named<View>,
  { y }: Named<View>,
): void {
  const { a, b, bias, residual } = inputs;
  const scalar = scalarFor(y.dtype);
  const rank = y.shape.length;
  const [m, n] = y.shape.slice(-2);
  const depth = a.shape[rank - 1];
  const lifted = (view: View): View => repeated(view, 0, 1);
  const perColumn = (vector: View): View => {
    const strides = y.shape.map((_, axis) => Number(axis === rank - 1 && vector.elements > 1));
    return { ...vector, shape: y.shape, strides };
  };
  /** Its operands have a first axis of size 1, which a sum may run over. */
  const finishing = (product: Term): Term => {
    const added = [bias, residual].filter(Boolean).map((view) => operand(lifted(view)));
    const sum = added.reduce((total, term) => apply('add', total, term), product);
    const vectors = epilogue?.operands.map((name) => operand(lifted(perColumn(inputs[name])))) ?? [];
    return epilogue ? termOf(epilogue.program, [sum, ...vectors]) : sum;
  };
  const sumUp = (terms: Term, count: number): void =>
    reduce(
      passes,
      finishing(apply('sum', terms)),
      scalar,
      { shape: [count, ...y.shape], axes: [0] },
      lifted(y),
    );

  if (scalar === 'i64' || Math.min(m, n) <= MAX_THIN_SIDE || depth === 0) {
    // K becomes the first axis, and the other matrix's side takes its place.
    const alongK = (view: View, axis: number): Term => {
      const strides = [view.strides[axis], ...view.strides.with(axis, 0)];
      return operand({ ...view, shape: [depth, ...y.shape], strides });
    };
    sumUp(apply('mul', alongK(a, rank - 1), alongK(b, rank - 2)), depth);
    return;
  }
  const finish = finishing(PRODUCT);
  const whole =
    operandsOf(finish).length + 3 <= MAX_BINDINGS && tiled(lifted(a), lifted(b), lifted(y), finish);
  const toFillGpu = whole ? Math.min(TARGET_WORKGROUPS / whole.workgroups, depth / 4 / MIN_SPLIT_STEPS) : 1;
  const splits = Math.max(1, Math.floor(toFillGpu));
  if (whole && splits === 1) {
    passes.add(whole);
    return;
  }
  const partials = passes.temporary([splits, ...y.shape], DTYPE_OF[scalar]);
  passes.add(tiled(lifted(a), lifted(b), partials, PRODUCT));
  sumUp(operand(partials), splits);
}
