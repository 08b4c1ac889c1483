/** Finds how much of a formula the kernel that computes one of its operands, y, could take over. */
import { argumentsOf, isCompound, isReduction, partsOf } from '@visionops/core/recording';
import type { View } from '../../graph.js';
import { type Formula, isLeaf } from '../../nodes.js';

/** `y * scale + shift + residual`. The scale and the shift are constant, and the same for a whole channel. */
export interface Affine {
  readonly scale?: Formula;
  readonly shift?: Formula;
  readonly residual?: View;
}

/** What a kernel can do, and what the formula's other operands are to it. */
export interface Rules {
  readonly shifts: boolean;
  readonly scales: boolean;
  isPerChannel(leaf: View): boolean;
  isConstant(leaf: View): boolean;
  isResidual(leaf: View): boolean;
}

export interface Stages {
  /** The last part that is affine in y, which may be y. */
  readonly sum: Formula;
  readonly affine: Affine;
  /** The later parts that need only `sum` and per-channel operands, in order. */
  readonly activations: readonly Formula[];
}

/** The parts that depend on y, and through which all of y's influence on the result passes. */
function bottlenecksOf(parts: readonly Formula[], y: View): Formula[] {
  const lastUse = new Map<Formula, number>([[y, -1]]);
  for (const [position, part] of parts.entries()) {
    const varying = argumentsOf(part).filter((argument) => lastUse.has(argument));
    for (const argument of varying) lastUse.set(argument, position);
    if (varying.length > 0) lastUse.set(part, -1);
  }
  let reach = -1;
  return parts.filter((part, position) => {
    if (!lastUse.has(part)) return false;
    const isPassed = reach > position;
    reach = Math.max(reach, lastUse.get(part) as number);
    return !isPassed;
  });
}

/** The parts that are made of numbers and accepted parts alone, element by element. */
function closureOf(parts: readonly Formula[], accepts: (part: Formula) => boolean): Set<Formula> {
  const found = new Set<Formula>();
  for (const part of parts) {
    const isElementwise = isCompound(part) && part[0] !== 'coordinate' && !isReduction(part[0]);
    const isMade = isElementwise && argumentsOf(part).every((argument) => found.has(argument));
    if (typeof part === 'number' || isMade || accepts(part)) found.add(part);
  }
  return found;
}

/** The affine form of `part`, given that of its argument `sum`. */
function extended(
  affine: Affine,
  sum: Formula,
  part: Formula,
  constants: Set<Formula>,
  rules: Rules,
): Affine | undefined {
  const op = isCompound(part) ? part[0] : undefined;
  const [first, second] = argumentsOf(part);
  const commutes = op === 'add' || op === 'mul';
  const other = first === sum ? second : commutes && second === sum ? first : undefined;
  if (other === undefined || other === sum || !rules.shifts) return undefined;
  const { scale, shift, residual } = affine;

  if (!constants.has(other)) {
    const isResidual = op === 'add' && !residual && isLeaf(other) && rules.isResidual(other);
    return isResidual ? { ...affine, residual: other } : undefined;
  }
  if (op === 'add' || op === 'sub') return { ...affine, shift: [op, shift ?? 0, other] };
  // Infinite products of both signs would sum to NaN.
  const isUnbounded = typeof other === 'number' && !Number.isFinite(op === 'div' ? 1 / other : other);
  if ((op !== 'mul' && op !== 'div') || residual || !rules.scales || isUnbounded) return undefined;
  return { scale: [op, scale ?? 1, other], ...(shift !== undefined && { shift: [op, shift, other] }) };
}

export function stagesOf(formula: Formula, y: View, rules: Rules): Stages {
  const parts = partsOf(formula);
  const isOperand = (part: Formula): part is View => isLeaf(part) && part !== y && rules.isPerChannel(part);
  const constants = closureOf(parts, (part) => isOperand(part) && rules.isConstant(part));
  const later = bottlenecksOf(parts, y).slice(1);
  let sum: Formula = y;
  let affine: Affine = {};
  let taken = 0;
  for (const part of later) {
    const next = extended(affine, sum, part, constants, rules);
    if (!next) break;
    sum = part;
    affine = next;
    taken++;
  }
  const local = closureOf(parts, (part) => part === sum || isOperand(part));
  return { sum, affine, activations: later.slice(taken).filter((part) => local.has(part)) };
}
