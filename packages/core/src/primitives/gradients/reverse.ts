/** Reverse mode over a graph of primitives: from its results' gradients, a graph for those of its inputs. */
import { domainOf } from '../../expression/program.js';
import type { AnyOperator } from '../../operator/definition.js';
import { listOf } from '../../operator/inputs.js';
import type { Piece } from '../copy.js';
import type { Node, View } from '../graph.js';
import { type Invocation, invoke } from '../invoke.js';
import { convert, type Formula, MAX_OPERANDS, map } from '../map.js';
import type { Rule, Share } from './rules.js';
import { amongZeros, undo } from './views.js';

export function isFloat({ dtype }: Pick<View, 'dtype'>): boolean {
  return dtype.startsWith('float');
}

/** The float views that `results` are made of, each after those that it is made of. */
function ancestorsOf(results: readonly View[]): View[] {
  const views = new Set<View>();
  const visit = (view: View): void => {
    if (views.has(view) || !isFloat(view)) return;
    const parents = view.derivation ? [view.derivation.of] : Object.values(view.source.node?.inputs ?? {});
    parents.forEach(visit);
    views.add(view);
  };
  results.forEach(visit);
  return [...views];
}

function sumOf(terms: readonly View[]): View | undefined {
  if (terms.length <= 1) return terms[0];
  const first = map(
    terms.slice(0, MAX_OPERANDS).reduce<Formula>((sum, term, i) => (i ? ['add', sum, term] : term), 0),
  );
  return sumOf([first, ...terms.slice(MAX_OPERANDS)]);
}

/** By the operator's own backward kernel. Gradients are linear, so each result can go back by itself. */
function sharesOfOperator(
  { settings: invocation, inputs, outputs }: Node<Invocation>,
  name: string,
  dy: View,
): Share[] {
  const { backward, of, saves, settings: settingsFor } = invocation.operator.gradient ?? {};
  const tensors = { ...inputs, ...outputs };
  const saved = Object.entries(tensors).filter(([key]) => saves?.(invocation.settings).includes(listOf(key)));
  const settings = settingsFor?.(invocation.settings, inputs) ?? invocation.settings;
  const given = { [`d${name}`]: convert(dy, outputs[name].dtype), ...Object.fromEntries(saved) };
  const gradients = invoke({ operator: backward as AnyOperator, settings }, given, true);
  return Object.entries(inputs)
    .filter(([key]) => of?.includes(listOf(key)))
    .map(([key, view]) => [view, gradients[key]]);
}

/** The gradient of each of `inputs` in its own dtype, given those of some results. */
export function pullBack(inputs: readonly View[], seeds: readonly Share[], rule: Rule<never>): View[] {
  const shares = new Map<View, (View | Required<Piece>)[]>();
  const give = (of: View, share: View | Required<Piece>): void => {
    if (!shares.has(of)) shares.set(of, []);
    shares.get(of)?.push(share);
  };
  const totalOf = (view: View): View | undefined => {
    const given = shares.get(view) ?? [];
    const pieces = given.filter((share) => 'from' in share);
    return sumOf([...given.filter((share) => 'source' in share), ...amongZeros(view.shape, pieces)]);
  };

  for (const [result, dy] of seeds) give(result, dy);
  for (const view of ancestorsOf(seeds.map(([result]) => result)).reverse()) {
    const { node, name } = view.source;
    const total = view.derivation || node ? totalOf(view) : undefined;
    if (!total) continue;
    const dy = convert(total, domainOf(view.dtype));
    if (view.derivation) give(view.derivation.of, undo(view.derivation, dy));
    else if (node) {
      const found = node.primitive.dense
        ? sharesOfOperator(node as Node<Invocation>, name, dy)
        : dy.shape.includes(0)
          ? []
          : rule(node as Node<never>, dy);
      for (const [of, gradient] of found) give(of, gradient);
    }
  }
  return inputs.map((input) => {
    const total = totalOf(input);
    return total ? convert(total, input.dtype) : map(0, input);
  });
}
