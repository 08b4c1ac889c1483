/** Reverse-mode differentiation of an expression, reductions included, into more expressions. */
import type { TensorSpec } from '../values/shape.js';
import { type Expression, isCompound } from './expression.js';
import { argumentsOf, isReduction, partsOf, rowScalarsOf } from './walk.js';

type E = Expression;

/** From the gradient of a result `y`, those of its arguments. None stands for zero. */
type Rule = (dy: E, y: E, a: E, b: E, c: E) => (E | undefined)[];

/** Selects and never multiplies by zero, so that a branch that is not taken stops a NaN. */
const either = (condition: E, dy: E): E[] => [
  ['select', condition, dy, 0],
  ['select', condition, 0, dy],
];

/** Equal extrema share the gradient, as in PyTorch's amax. */
const extremum: Rule = (dy, y, a) => [['select', ['eq', a, y], ['div', dy, ['sum', ['eq', a, y]]], 0]];

const RULES: Readonly<Record<string, Rule | undefined>> = {
  neg: (dy) => [['neg', dy]],
  abs: (dy, _, a) => [['mul', dy, ['sub', ['lt', 0, a], ['lt', a, 0]]]],
  sqrt: (dy, y) => [['div', dy, ['mul', y, 2]]],
  exp: (dy, y) => [['mul', dy, y]],
  expm1: (dy, _, a) => [['mul', dy, ['exp', a]]],
  log: (dy, _, a) => [['div', dy, a]],
  log1p: (dy, _, a) => [['div', dy, ['add', a, 1]]],
  sin: (dy, _, a) => [['mul', dy, ['cos', a]]],
  cos: (dy, _, a) => [['neg', ['mul', dy, ['sin', a]]]],
  tanh: (dy, y) => [['mul', dy, ['sub', 1, ['mul', y, y]]]],
  erf: (dy, _, a) => [['mul', dy, ['mul', ['exp', ['neg', ['mul', a, a]]], 2 / Math.sqrt(Math.PI)]]],
  sigmoid: (dy, y) => [['mul', dy, ['mul', y, ['sub', 1, y]]]],
  add: (dy) => [dy, dy],
  sub: (dy) => [dy, ['neg', dy]],
  mul: (dy, _, a, b) => [
    ['mul', dy, b],
    ['mul', dy, a],
  ],
  div: (dy, y, _, b) => [
    ['div', dy, b],
    ['neg', ['mul', ['div', dy, b], y]],
  ],
  rem: (dy, _, a, b) => [dy, ['neg', ['mul', dy, ['trunc', ['div', a, b]]]]],
  pow: (dy, y, a, b) => [
    ['select', b, ['mul', dy, ['mul', b, ['pow', a, ['sub', b, 1]]]], 0],
    ['select', ['mul', ['eq', a, 0], ['le', 0, b]], 0, ['mul', dy, ['mul', y, ['log', a]]]],
  ],
  min: (dy, _, a, b) => either(['lt', a, b], dy),
  max: (dy, _, a, b) => either(['lt', b, a], dy),
  select: (dy, _, a) => [undefined, ...either(a, dy)],
  differentiateAs: (dy) => [undefined, dy],
  sum: (dy) => [dy],
  // The product of the others, which a division gives only where no factor is 0.
  prod: (dy, _, a) => {
    const nonzero: E = ['select', a, a, 1];
    const othersAreNonzero: E = ['eq', ['sum', ['eq', a, 0]], ['eq', a, 0]];
    return [['select', othersAreNonzero, ['mul', dy, ['div', ['prod', nonzero], nonzero]], 0]];
  },
  amin: extremum,
  amax: extremum,
};

/**
 * The gradient of each leaf that has one, element by element, given the result's. A leaf that was broadcast
 * needs its gradient summed afterwards.
 */
export function differentiate<Leaf extends TensorSpec>(
  expression: Expression<Leaf>,
  dy: Expression<Leaf>,
): Map<Leaf, Expression<Leaf>> {
  const rowScalars = rowScalarsOf<TensorSpec>(expression);
  const gradients = new Map<E, E>([[expression, dy]]);
  // What elements give to a row's scalar is summed over the row, once.
  const fromElements = new Map<E, E>();
  const addTo = (sums: Map<E, E>, node: E, term: E): void => {
    sums.set(node, sums.has(node) ? ['add', sums.get(node) as E, term] : term);
  };

  for (const node of partsOf<TensorSpec>(expression).reverse()) {
    if (!isCompound(node)) continue;
    if (fromElements.has(node)) addTo(gradients, node, ['sum', fromElements.get(node) as E]);
    const gradient = gradients.get(node);
    if (gradient === undefined) continue;
    const args = argumentsOf(node);
    const isPerElement = !rowScalars.has(node) || isReduction(node[0]);
    const terms = RULES[node[0]]?.(gradient, node, args[0], args[1], args[2]) ?? [];
    for (const [i, term] of terms.entries()) {
      if (term === undefined || typeof args[i] === 'number') continue;
      addTo(isPerElement && rowScalars.has(args[i]) ? fromElements : gradients, args[i], term);
    }
  }
  const ofLeaves = [...gradients].filter(([node]) => typeof node === 'object' && !isCompound(node));
  return new Map(ofLeaves as [Leaf, Expression<Leaf>][]);
}
