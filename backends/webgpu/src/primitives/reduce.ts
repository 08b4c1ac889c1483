/**
 * `reduce@1`. Some threads share each row, and a softmax or a normalisation is one shader that passes over it several
 * times. Rows that are too few to fill a GPU are split among workgroups, and then each reduction has its own passes.
 */
import { evaluator, operation } from '../expression/evaluator.js';
import { DTYPE_OF, type Scalar, storable, typeOf } from '../expression/scalars.js';
import { apply, operand, operandsOf, partsOf, replaced, type Term } from '../expression/term.js';
import {
  ELEMENT_WORK,
  MAX_SERIAL_COLUMN,
  MAX_SPLIT_PIXELS,
  MIN_ROW_SPLITS,
  MIN_SPLIT_ELEMENTS,
  SECTOR_LANES,
  TARGET_THREADS,
} from '../tuning.js';
import { type Shader, type Source, THREADS, wgsl } from '../wgsl/shader.js';
import { elementReader, elementWriter } from './access.js';
import { joined, nameOf, viewsOf } from './leaves.js';
import { MAX_OPERANDS, map, withinBindings } from './map.js';
import type { Passes } from './passes.js';
import { axesByStride, countOf, extentOf, locator, nestOf, type Strided, type View } from './views.js';

interface Monoid extends Record<Scalar, string> {
  readonly combine: Term['op'];
}

/** Each reduction's operation, and its identity in each type. */
const MONOIDS: Partial<Record<Term['op'], Monoid>> = {
  sum: { combine: 'add', f32: '0f', i32: '0i', i64: 'vec2u()' },
  prod: { combine: 'mul', f32: '1f', i32: '1i', i64: 'vec2u(1, 0)' },
  amin: {
    combine: 'min',
    f32: 'from_bits(0x7f800000)',
    i32: '0x7fffffffi',
    i64: 'vec2u(0xffffffff, 0x7fffffff)',
  },
  amax: {
    combine: 'max',
    f32: 'from_bits(0xff800000)',
    i32: 'i32(-0x80000000)',
    i64: 'vec2u(0, 0x80000000)',
  },
};

function isReduction({ op }: Term): boolean {
  return op in MONOIDS;
}

export interface Rows {
  readonly shape: readonly number[];
  /** A row is the elements that differ only along these. */
  readonly axes: readonly number[];
}

/** How threads share the rows. */
interface Tiling {
  /** The shape of the rows' first elements, and that of one row. */
  readonly across: readonly number[];
  readonly along: readonly number[];
  readonly leader: Strided;
  /** Whether neighbours in memory are of one row. */
  readonly isInner: boolean;
  /** The threads of a row in one workgroup, and its workgroups. */
  readonly lanes: number;
  readonly splits: number;
}

function lanesFor(rows: number, length: number, isInner: boolean): number {
  if (isInner)
    return length <= SECTOR_LANES ? 1 : length <= SECTOR_LANES * MAX_SERIAL_COLUMN ? SECTOR_LANES : THREADS;
  if (rows >= TARGET_THREADS || length <= MAX_SERIAL_COLUMN) return 1;
  return rows < SECTOR_LANES ? THREADS : THREADS / SECTOR_LANES;
}

function tilingOf(root: Term, { shape, axes }: Rows, y: View): Tiling {
  const across = shape.map((size, axis) => (axes.includes(axis) ? 1 : size));
  const along = shape.map((size, axis) => (axes.includes(axis) ? size : 1));
  const [leader = y] = operandsOf(root).sort((a, b) => extentOf(b) - extentOf(a));
  const isInner = axes.includes(axesByStride(shape, leader)[0]);
  const [rows, length] = [countOf(across), countOf(along)];
  const lanes = lanesFor(rows, length, isInner);
  const toFillGpu = Math.min(TARGET_THREADS / rows, length / MIN_SPLIT_ELEMENTS) / lanes;
  const splits = Math.ceil(Math.max(toFillGpu, length / lanes / MAX_SPLIT_PIXELS));
  return { across, along, leader, isInner, lanes, splits: splits < MIN_ROW_SPLITS ? 1 : splits };
}

/** With several splits, `root` is one reduction, and y has one more axis for them. */
function rowShader(root: Term, scalar: Scalar, tiling: Tiling, y: View): Shader {
  const { across, along, leader, isInner, lanes, splits } = tiling;
  const rank = across.length;
  const views = { ...viewsOf(root, rank), y };
  const moves = Object.entries(views).map(([name, view]) => [name, { ...view, offset: 0 }]);
  const [rows, length] = [countOf(across), countOf(along)];
  const uniforms = {
    rows,
    length,
    splits,
    chunk: Math.ceil(length / splits),
    split_stride: y.strides[rank] ?? 0,
  };
  const perGroup = THREADS / lanes;

  const reductions = partsOf(root).filter(isReduction);
  const leafAt = (leaf: Term): string => {
    if (isReduction(leaf)) return `total${reductions.indexOf(leaf)}`;
    const place = `row.${nameOf(leaf)} + at.${nameOf(leaf)}`;
    return leaf.view ? `${leaf.view.name}_at(${place})` : place;
  };
  const overRow = (body: string): string => `
    for (var k = first + lane; k < end; k += ${lanes}) {
      let at = within_row(k);
      ${body}
    }`;
  const functions: Source[] = [];
  const callOf = (term: Term): string => {
    const { source, call } = evaluator(`evaluate${functions.length}`, term, scalar, isReduction);
    functions.push(source);
    return call(leafAt);
  };
  const passOf = ({ op, args }: Term, i: number): string => {
    const monoid = MONOIDS[op] as Monoid;
    const take = (value: string): string =>
      `total${i} = ${operation(scalar, monoid.combine, [`total${i}`, value])};`;
    const gather = (count: number, stride: number, first: string): string => `
      total${i} = ${monoid[scalar]};
      for (var k = 0u; k < ${count}; k++) { ${take(`partials[slot(own, ${first} + k * ${stride})]`)} }`;
    // A whole workgroup's partial results go in two rounds of 8.
    const stride = lanes / SECTOR_LANES;
    const firstRound = `
      if (lane < ${SECTOR_LANES}) { ${gather(stride, SECTOR_LANES, 'lane')} partials[thread] = total${i}; }
      workgroupBarrier();`;
    // Every lane combines them in the same order, and so has the same total.
    const share = `
      partials[thread] = total${i};
      workgroupBarrier();
      ${stride > 1 ? firstRound : ''}
      ${gather(SECTOR_LANES, 1, '0')}
      workgroupBarrier();`;
    return `var total${i} = ${monoid[scalar]}; ${overRow(take(callOf(args[0])))} ${lanes > 1 ? share : ''}`;
  };
  const reduced = reductions.map(passOf).join('');
  const store = `${y.name}_set(row.y + at.y + split * u.split_stride, ${storable(callOf(root), scalar, y.dtype)});`;
  const isPerRow = along.every((_, axis) => y.shape[axis] === across[axis]);

  const source = wgsl`${{ uniforms }}${joined(operandsOf(root).map(elementReader))}${elementWriter(y)}
    ${locator('row_start', nestOf(across, views, leader))}
    ${locator('within_row', nestOf(along, Object.fromEntries(moves), leader))}${joined(functions)}
    var<workgroup> partials: array<${typeOf(scalar)}, ${THREADS}>;

    fn slot(own: u32, lane: u32) -> u32 { return ${isInner ? `own * ${lanes} + lane` : `lane * ${perGroup} + own`}; }

    fn run(workgroup: u32, thread: u32) {
      let lane = thread ${isInner ? `% ${lanes}` : `/ ${perGroup}`};
      let own = thread ${isInner ? `/ ${lanes}` : `% ${perGroup}`};
      let split = workgroup % u.splits;
      let index = workgroup / u.splits * ${perGroup} + own;
      let row = row_start(min(index, u.rows - 1));
      let first = split * u.chunk;
      let end = select(0, min(first + u.chunk, u.length), index < u.rows);
      ${reduced}
      ${isPerRow ? `if (lane == 0 && index < u.rows) { let at = within_row_places(); ${store} }` : overRow(store)}
    }`;
  const workPerGroup = (ELEMENT_WORK * partsOf(root).length * perGroup * length) / splits;
  return { source, workgroups: Math.ceil(rows / perGroup) * splits, workPerGroup };
}

/** The totals of a reduction that holds no other. */
function totalsOf(passes: Passes, { op, args }: Term, scalar: Scalar, { shape }: Rows, tiling: Tiling): View {
  const { across, leader, splits } = tiling;
  const values = withinBindings(passes, args[0], scalar, { ...leader, shape });
  const partials = passes.temporary([...across, splits], DTYPE_OF[scalar]);
  passes.add(rowShader(apply(op, values), scalar, tiling, partials));
  if (splits === 1) return partials;
  const totals = passes.temporary([...across, 1], DTYPE_OF[scalar]);
  reduce(
    passes,
    apply(op, operand(partials)),
    scalar,
    { shape: partials.shape, axes: [across.length] },
    totals,
  );
  return totals;
}

/** y has the rows' shape, or size 1 along their axes. */
export function reduce(passes: Passes, root: Term, scalar: Scalar, rows: Rows, y: View): void {
  const tiling = tilingOf(root, rows, y);
  if (tiling.splits === 1 && operandsOf(root).length <= MAX_OPERANDS) {
    passes.add(rowShader(root, scalar, tiling, y));
    return;
  }
  let rest = root;
  for (let next = partsOf(rest).find(isReduction); next; next = partsOf(rest).find(isReduction))
    rest = replaced(rest, next, operand(totalsOf(passes, next, scalar, rows, tiling)));
  map(passes, rest, scalar, y);
}
