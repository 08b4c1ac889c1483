/** An expression as kernels get it: straight-line code, with each value computed once. */
import type { DType } from '../values/dtype.js';
import type { TensorSpec } from '../values/shape.js';
import { type BinaryOp, type Expression, isCompound, type ReduceOp, type UnaryOp } from './expression.js';

/**
 * The type that every value of a program has. Operands are converted to it when loaded, and the result from it
 * when stored: floats round, a float truncates and saturates into an integer (NaN gives 0), integers wrap, and
 * a bool is whether the value is not 0.
 */
export type Domain = 'float32' | 'float64' | 'int32' | 'int64';

export interface Instruction {
  readonly op: 'operand' | 'constant' | 'coordinate' | 'select' | UnaryOp | BinaryOp | ReduceOp;
  /** Earlier instructions. */
  readonly args: readonly number[];
  /** The operand's position, the constant or the axis. Otherwise 0. */
  readonly value: number;
}

/** The last instruction is the result. */
export interface Program {
  readonly domain: Domain;
  readonly code: readonly Instruction[];
}

/** The type that a dtype is computed in. */
export function domainOf(dtype: DType): Domain {
  if (dtype === 'float64' || dtype === 'int64') return dtype;
  return dtype.startsWith('float') ? 'float32' : 'int32';
}

export function assemble(expression: Expression, operands: readonly TensorSpec[], domain: Domain): Program {
  const code: Instruction[] = [];
  const positions = new Map<unknown, number>();
  const emit = (op: string, args: number[], value = 0): number => {
    // The reciprocal tells the two zeros apart.
    const key = [op, args, value, 1 / value].join();
    if (!positions.has(key)) positions.set(key, code.push({ op, args, value } as Instruction) - 1);
    return positions.get(key) as number;
  };
  const visit = (node: Expression): number => {
    if (typeof node === 'number')
      return emit('constant', [], domain === 'float32' ? Math.fround(node) : node);
    if (!isCompound(node)) return emit('operand', [], operands.indexOf(node as TensorSpec));
    const [op, ...args] = node as readonly [string, ...Expression[]];
    if (op === 'coordinate') return emit(op, [], args[0] as number);
    if (op === 'differentiateAs') return visit(args[0]);
    if (!positions.has(node)) positions.set(node, emit(op, args.map(visit)));
    return positions.get(node) as number;
  };
  visit(expression);
  return { domain, code };
}
