/** A program as a graph, from which a part is easily cut and given to another shader. */
import type { Instruction, Program } from '@visionops/core/primitives';
import type { View } from '../primitives/views.js';

export interface Term {
  readonly op: Instruction['op'];
  readonly args: readonly Term[];
  /** A constant's value, or a coordinate's axis. */
  readonly value: number;
  /** An operand's. */
  readonly view?: View;
}

export function operand(view: View): Term {
  return { op: 'operand', args: [], value: 0, view };
}

export function constant(value: number): Term {
  return { op: 'constant', args: [], value };
}

export function apply(op: Term['op'], ...args: Term[]): Term {
  return { op, args, value: 0 };
}

export function termOf({ code }: Program, operands: readonly Term[]): Term {
  const terms: Term[] = [];
  for (const { op, args, value } of code)
    terms.push(op === 'operand' ? operands[value] : { op, args: args.map((i) => terms[i]), value });
  return terms[code.length - 1];
}

/** Each part after its arguments, and `root` last. */
export function partsOf(root: Term): Term[] {
  const parts = new Set<Term>();
  const visit = (term: Term): void => {
    if (parts.has(term)) return;
    term.args.forEach(visit);
    parts.add(term);
  };
  visit(root);
  return [...parts];
}

export function operandsOf(root: Term): View[] {
  return partsOf(root).flatMap(({ view }) => view ?? []);
}

export function replaced(root: Term, part: Term, replacement: Term): Term {
  const copies = new Map([[part, replacement]]);
  for (const term of partsOf(root)) {
    if (term === part || !term.args.some((arg) => copies.has(arg))) continue;
    copies.set(term, { ...term, args: term.args.map((arg) => copies.get(arg) ?? arg) });
  }
  return copies.get(root) ?? root;
}
