/** `map@1` and `reduce@1`: an expression over broadcast, strided operands, without and with reductions. */
import { type Expression, isCompound } from '../expression/expression.js';
import { INTEGER_FUNCTIONS } from '../expression/integers.js';
import { assemble, type Domain, domainOf, type Program } from '../expression/program.js';
import { isReduction, leavesOf, partsOf, rowScalarsOf } from '../expression/walk.js';
import type { DType } from '../values/dtype.js';
import { OpError } from '../values/errors.js';
import type { Shape } from '../values/shape.js';
import { broadcastShapes } from './axes.js';
import { emit, type Primitive, type View } from './graph.js';
import { runProgram } from './map-reference.js';
import { broadcastTo } from './views.js';

/** An expression over views: `['mul', x, ['sigmoid', x]]`. */
export type Formula = Expression<View>;

/** A kernel may keep a pointer for each operand, and a few vectors for each instruction. */
export const MAX_OPERANDS = 32;
export const MAX_INSTRUCTIONS = 512;

/**
 * Operand `i` is the input of that name, and has `shape`. So has y, unless the result is one value for a row:
 * then y has size 1 along `axes`. `map@1` has no axes, and of the primitives it alone can `accumulate`.
 */
export interface MapParams {
  readonly program: Program;
  readonly shape: Shape;
  /** In rising order. A row is the elements that differ only along these. */
  readonly axes: readonly number[];
}

export interface MapSettings extends Omit<MapParams, 'program'> {
  readonly expression: Formula;
  /** The expression's leaves, before broadcasting. */
  readonly leaves: readonly View[];
  readonly domain: Domain;
}

function paramsOf({ expression, leaves, domain, shape, axes }: MapSettings): MapParams {
  const program = assemble(expression, leaves, domain);
  if (leaves.length <= MAX_OPERANDS && program.code.length <= MAX_INSTRUCTIONS)
    return { program, shape, axes };
  const limit = `${MAX_OPERANDS} tensors and ${MAX_INSTRUCTIONS} operations`;
  throw new OpError('TOO_LARGE', `an expression holds at most ${limit}`);
}

export const MAP: Primitive<MapSettings, MapParams> = { id: 'map@1', paramsOf, reference: runProgram };
export const REDUCE: Primitive<MapSettings, MapParams> = { id: 'reduce@1', paramsOf, reference: runProgram };

export interface MapOptions {
  /** The result's. By default, the widest of the leaves'. The expression is computed in the wider of the two. */
  readonly dtype?: DType;
  /** A shape that the leaves broadcast with. */
  readonly shape?: Shape;
  /** The least type to compute in. */
  readonly domain?: Domain;
}

const BY_WIDTH: readonly DType[] = [
  'bool',
  'uint8',
  'int8',
  'int32',
  'int64',
  'float16',
  'float32',
  'float64',
];

function widest(dtypes: readonly (DType | undefined)[]): DType {
  return BY_WIDTH.findLast((dtype) => dtypes.includes(dtype)) ?? 'float32';
}

function checkIntegers(expression: Formula): void {
  for (const part of partsOf(expression)) {
    if (typeof part === 'number' && !Number.isSafeInteger(part))
      throw new OpError(
        'DTYPE_MISMATCH',
        `integers cannot be combined with ${part}; cast them to a float first`,
      );
    const op = isCompound(part) ? part[0] : 'neg';
    if (!(op in INTEGER_FUNCTIONS) && !isReduction(op) && op !== 'coordinate' && op !== 'differentiateAs')
      throw new OpError('DTYPE_MISMATCH', `${op} needs a float dtype`);
  }
}

/**
 * An expression in which `sum`, `prod`, `amin` and `amax` run over `axes`, which are counted from 0. If it
 * uses tensors only inside those, the result has size 1 along the axes. Otherwise it has the whole shape, as a
 * softmax does.
 */
export function reduce(expression: Formula, axes: readonly number[], options: MapOptions = {}): View {
  const leaves = leavesOf(expression);
  const dtypes = leaves.map(({ dtype }) => dtype);
  const dtype = options.dtype ?? widest(dtypes);
  const domain = domainOf(widest([...dtypes, dtype, options.domain]));
  if (domain.startsWith('int')) checkIntegers(expression);
  const shapes = leaves.map(({ shape }) => shape);
  const shape = broadcastShapes(options.shape ? [...shapes, options.shape] : shapes);

  const reduces = partsOf(expression).some((part) => isCompound(part) && isReduction(part[0]));
  const rows = reduces ? axes.toSorted((a, b) => a - b) : [];
  const isPerRow = reduces && rowScalarsOf(expression).has(expression);
  const y = { shape: shape.map((size, axis) => (isPerRow && rows.includes(axis) ? 1 : size)), dtype };
  const operands = leaves.map((leaf) => broadcastTo(leaf, shape));
  return emit(reduces ? REDUCE : MAP, { expression, leaves, domain, shape, axes: rows }, operands, { y }).y;
}

/** An expression's value at each element of the shape that its leaves broadcast to. */
export function map(expression: Formula, options?: MapOptions): View {
  return reduce(expression, [], options);
}

/** x in another dtype, or x itself if it has that one. */
export function convert(x: View, dtype: DType): View {
  return x.dtype === dtype ? x : map(x, { dtype });
}
