import type { TensorSpec } from '../values/shape.js';
import { type Expression, isCompound, type ReduceOp } from './expression.js';

export function isReduction(op: string): op is ReduceOp {
  return op === 'sum' || op === 'prod' || op === 'amin' || op === 'amax';
}

export function argumentsOf<Leaf extends TensorSpec>(node: Expression<Leaf>): Expression<Leaf>[] {
  return isCompound(node) && node[0] !== 'coordinate' ? (node.slice(1) as Expression<Leaf>[]) : [];
}

/** Each part of an expression once, after its own arguments. */
export function partsOf<Leaf extends TensorSpec>(expression: Expression<Leaf>): Expression<Leaf>[] {
  const parts = new Set<Expression<Leaf>>();
  const visit = (node: Expression<Leaf>): void => {
    if (parts.has(node)) return;
    argumentsOf(node).forEach(visit);
    parts.add(node);
  };
  visit(expression);
  return [...parts];
}

export function leavesOf<Leaf extends TensorSpec>(expression: Expression<Leaf>): Leaf[] {
  return partsOf(expression).filter((part) => typeof part === 'object' && !isCompound(part)) as Leaf[];
}

/** The parts that have one value for each row of a `reduce`: reductions, and what is made of them and numbers. */
export function rowScalarsOf<Leaf extends TensorSpec>(expression: Expression<Leaf>): Set<Expression<Leaf>> {
  const scalars = new Set<Expression<Leaf>>();
  for (const part of partsOf(expression)) {
    const op = isCompound(part) ? part[0] : undefined;
    const read = op === 'differentiateAs' ? argumentsOf(part).slice(0, 1) : argumentsOf(part);
    const ofScalars = read.length > 0 && read.every((argument) => scalars.has(argument));
    if (typeof part === 'number' || ofScalars || (op && isReduction(op))) scalars.add(part);
  }
  return scalars;
}

/** `expression` with each leaf replaced. What it shared stays shared. */
export function substitute<From extends TensorSpec, To extends TensorSpec>(
  expression: Expression<From>,
  replace: (leaf: From) => Expression<To>,
): Expression<To> {
  const made = new Map<Expression<From>, unknown>();
  for (const part of partsOf(expression)) {
    const args = argumentsOf(part).map((argument) => made.get(argument));
    if (isCompound(part)) made.set(part, args.length > 0 ? [part[0], ...args] : part);
    else made.set(part, typeof part === 'number' ? part : replace(part as From));
  }
  return made.get(expression) as Expression<To>;
}
