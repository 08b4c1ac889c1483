/** From a term to a WGSL function. A fused chain of operators is one such function, and so one shader. */
import { floatBits } from '../wgsl/floats.js';
import { type Source, wgsl } from '../wgsl/shader.js';
import { converted, type Scalar, scalarFor, typeOf } from './scalars.js';
import type { Term } from './term.js';

const INFIX: Partial<Record<Term['op'], string>> = { add: '+', sub: '-', mul: '*' };

/** An instruction on values of one type. */
export function operation(scalar: Scalar, op: Term['op'], args: readonly string[]): string {
  const [a, b, c] = args;
  if (op === 'select') return `select(${c}, ${b}, ${scalar}_truth(${a}))`;
  if (scalar !== 'f32' && /floor|ceil|round|trunc/.test(op)) return a;
  if (scalar === 'i64') return `i64_${op}(${args})`;
  if (scalar === 'i32' && INFIX[op]) return `(${a} ${INFIX[op]} ${b})`;
  if (op === 'neg') return `(-${a})`;
  return /abs|round|trunc/.test(op) ? `${op}(${a})` : `${scalar}_${op}(${args})`;
}

function bitsOf(scalar: Scalar, value: number): number | number[] {
  if (scalar === 'i64') return [...new Uint32Array(BigInt64Array.of(BigInt(value)).buffer)];
  return scalar === 'f32' ? floatBits(value) : value;
}

export interface Evaluator {
  readonly source: Source;
  /** The function's parameters: operands, coordinates, and the terms that are known. */
  readonly leaves: readonly Term[];
  /** A call of it. An operand comes in the type of its own dtype, and a coordinate as a u32. */
  call(leaf: (term: Term) => string): string;
}

/** Constants are uniforms, so that another scale or count compiles nothing. */
export function evaluator(
  name: string,
  root: Term,
  scalar: Scalar,
  isKnown: (term: Term) => boolean = () => false,
): Evaluator {
  const type = typeOf(scalar);
  const leaves: Term[] = [];
  const uniforms: Record<string, number | number[]> = {};
  const names = new Map<Term, string>();
  const statements: string[] = [];

  const definitionOf = (term: Term): string => {
    if (term.op !== 'constant') return operation(scalar, term.op, term.args.map(visit));
    const field = `${name}_constant${names.size}`;
    uniforms[field] = bitsOf(scalar, term.value);
    return `bitcast<${type}>(u.${field})`;
  };
  const visit = (term: Term): string => {
    if (names.has(term)) return names.get(term) as string;
    if (term.view || term.op === 'coordinate' || isKnown(term)) {
      names.set(term, `leaf${leaves.length}`);
      leaves.push(term);
    } else {
      const definition = definitionOf(term);
      names.set(term, `value${statements.length}`);
      statements.push(`let ${names.get(term)} = ${definition};`);
    }
    return names.get(term) as string;
  };
  const result = visit(root);

  const inDomain = ({ op, view }: Term, value: string): string => {
    if (op === 'coordinate') return converted(`i32(${value})`, 'i32', scalar);
    return view ? converted(value, scalarFor(view.dtype), scalar) : value;
  };
  const parameters = leaves.map((leaf) => `${names.get(leaf)}: ${type}`);
  return {
    source: wgsl`${{ uniforms }} fn ${name}(${parameters.join()}) -> ${type} { ${statements.join('')} return ${result}; }`,
    leaves,
    call: (leaf) => `${name}(${leaves.map((term) => inDomain(term, leaf(term)))})`,
  };
}
