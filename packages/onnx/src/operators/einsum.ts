/** Einsum, as a batched GEMM for each input after the first. */
import type { Tensor } from '@visionops/core';
import { formatShape } from '@visionops/core/operator';
import { indices } from '@visionops/core/primitives';
import { mul } from '@visionops/elementwise';
import { matmul } from '@visionops/matmul';
import { transpose } from '@visionops/rearrange';
import { sum } from '@visionops/reduce';
import { quoted, refuseModel } from '../errors.js';
import { MAX_EQUATION, MAX_RANK, refuseSize } from '../limits.js';
import { elementCount } from '../values.js';
import type { Attributes } from './attributes.js';
import { converted, widened } from './elementwise.js';
import type { Node, Translators } from './node.js';

/** One for each axis: a letter, or a digit for an axis that the ellipsis stands for. */
type Labels = readonly string[];

interface Factor {
  readonly x: Tensor;
  readonly labels: Labels;
}

const ELLIPSIS = '...';
const TERM = /^[a-z]*(\.\.\.[a-z]*)?$/i;

function equationOf(node: Attributes): { inputs: string[]; output: string | undefined } {
  const equation = node.string('equation');
  if (equation.length > MAX_EQUATION) refuseSize(`the equation has more than ${MAX_EQUATION} characters`);
  const [left, output, ...more] = equation.replaceAll(' ', '').split('->');
  const inputs = left.split(',');
  if (more.length > 0 || ![...inputs, output ?? ''].every((term) => TERM.test(term)))
    refuseModel(`${quoted(equation)} is not an equation`);
  return { inputs, output };
}

function repeatsLetter(term: string): boolean {
  const letters = term.replace(ELLIPSIS, '');
  return new Set(letters).size < letters.length;
}

/** The digits count back from the ellipsis's last axis, so that such axes broadcast. No rank needs two digits. */
function labelsOf(term: string, rank: number): Labels {
  const count = Math.max(0, rank - term.length + ELLIPSIS.length);
  const digits = indices(count).map((axis) => MAX_RANK - count + axis);
  return [...term.replace(ELLIPSIS, digits.join(''))];
}

/** Without an output term, the result has the ellipsis and then the letters that occur once, in order. */
function resultLabels(output: string | undefined, all: Labels): Labels {
  const distinct = [...new Set(all)].sort();
  const digits = distinct.filter((label) => /\d/.test(label));
  const letters = distinct.slice(digits.length);
  const once = letters.filter((letter) => all.indexOf(letter) === all.lastIndexOf(letter));
  const term = output ?? ELLIPSIS + once.join('');
  const labels = [...term.replace(ELLIPSIS, digits.join(''))];
  if (!repeatsLetter(term) && labels.every((label) => distinct.includes(label))) return labels;
  return refuseModel(`the output ${quoted(term)} must have only the inputs' letters, once each`);
}

function summed({ x, labels }: Factor, isKept: (label: string) => boolean): Factor {
  const axis = indices(labels.length).filter((index) => !isKept(labels[index]));
  return { x: axis.length > 0 ? sum(x, { axis }) : x, labels: labels.filter(isKept) };
}

/** A tensor with one axis for each group of labels. */
function grouped({ x, labels }: Factor, groups: readonly Labels[]): Tensor {
  const axes = groups.map((group) => group.map((label) => labels.indexOf(label)));
  const isInOrder = axes.flat().every((axis, index) => axis === index);
  const ordered = isInOrder ? x : transpose(x, { axes: axes.flat() });
  return ordered.reshape(axes.map((group) => elementCount(group.map((axis) => x.shape[axis]))));
}

function sizesOf({ x, labels }: Factor, chosen: Labels): number[] {
  return chosen.map((label) => x.shape[labels.indexOf(label)]);
}

/** The product of two factors, summed over the labels that nothing later needs. */
function contracted(node: Node, left: Factor, right: Factor, isNeeded: (label: string) => boolean): Factor {
  const a = summed(left, (label) => isNeeded(label) || right.labels.includes(label));
  const b = summed(right, (label) => isNeeded(label) || left.labels.includes(label));
  const shared = a.labels.filter((label) => b.labels.includes(label));
  const batch = shared.filter(isNeeded);
  const depth = shared.filter((label) => !isNeeded(label));
  const [rows, columns] = [a, b].map(({ labels }) => labels.filter((label) => !shared.includes(label)));
  const shape = [...sizesOf(a, [...batch, ...rows]), ...sizesOf(b, columns)];
  node.fit(shape);
  // GEMM reads a factor either way round, so each keeps its last axis last and is seldom copied.
  const transposeA = depth.length > 0 && rows.includes(a.labels[a.labels.length - 1]);
  const transposeB = depth.includes(b.labels[b.labels.length - 1]);
  const first = grouped(a, transposeA ? [batch, depth, rows] : [batch, rows, depth]);
  const second = grouped(b, transposeB ? [batch, columns, depth] : [batch, depth, columns]);
  const y = depth.length > 0 ? matmul(first, second, { transposeA, transposeB }) : mul(first, second);
  return { x: converted(y, a.x.dtype).reshape(shape), labels: [...batch, ...rows, ...columns] };
}

/** An input without its axes of size 1. Those broadcast, which is the same as lacking their labels. */
function factorOf(x: Tensor, labels: Labels): Factor {
  return {
    x: x.reshape(x.shape.filter((size) => size !== 1)),
    labels: labels.filter((_, axis) => x.shape[axis] !== 1),
  };
}

/** Each input's labels, which must agree with its rank and with the other inputs' sizes. */
function inputLabels(node: Node, terms: readonly string[]): Labels[] {
  if (terms.length !== node.inputs.length)
    refuseModel(`the equation has ${terms.length} terms for ${node.inputs.length} inputs`);
  const sizes = new Map<string, number>();
  return node.all().map(({ shape }, index) => {
    const labels = labelsOf(terms[index], shape.length);
    const fits = (label: string, axis: number): boolean =>
      shape[axis] === 1 || shape[axis] === (sizes.get(label) ?? shape[axis]);
    if (labels.length !== shape.length || !labels.every(fits))
      refuseModel(
        `input ${index} is ${formatShape(shape)}, which does not fit the term ${quoted(terms[index])}`,
      );
    for (const [axis, label] of labels.entries()) if (shape[axis] !== 1) sizes.set(label, shape[axis]);
    return labels;
  });
}

function einsum(node: Node): Tensor {
  const { inputs, output } = equationOf(node);
  const given = inputLabels(node, inputs);
  const result = resultLabels(output, given.flat());
  const factors = given.map((labels, index) => factorOf(node.tensor(index), labels));
  const isKept = (label: string): boolean => result.includes(label);
  const usersOf = (label: string, first = 0): number =>
    factors.slice(first).filter(({ labels }) => labels.includes(label)).length;
  const isOneStep =
    factors.length < 3 && given.flat().every((label) => isKept(label) || usersOf(label) !== 1);
  const product = factors
    .map(({ x, labels }): Factor => ({ x: isOneStep ? x : widened(x), labels }))
    .reduce((sofar, next, index) =>
      contracted(node, sofar, next, (label) => isKept(label) || usersOf(label, index + 1) > 0),
    );
  const groups = result.map((label) => (usersOf(label) > 0 ? [label] : []));
  return converted(grouped(summed(product, isKept), groups), node.input(0).dtype);
}

export const EINSUM: Translators = {
  Einsum: { lacks: (node) => [equationOf(node).inputs.some(repeatsLetter) && 'a diagonal'], run: einsum },
};
