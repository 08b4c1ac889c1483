/** Einsum, as a batched GEMM for each input after the first. */
import type { Tensor } from '@visionops/core';
import { formatShape } from '@visionops/core/operator';
import { indices } from '@visionops/core/primitives';
import { mul } from '@visionops/elementwise';
import { matmul } from '@visionops/matmul';
import { transpose } from '@visionops/rearrange';
import { sum } from '@visionops/reduce';
import { quoted, refuseModel } from '../errors.js';
import { MAX_RANK } from '../limits.js';
import { elementCount } from '../values.js';
import { type Attributes, missing } from './attributes.js';
import { converted } from './elementwise.js';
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
  const equation = node.has('equation') ? node.string('equation', '') : missing('equation');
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

/** The digits count back from the ellipsis's last axis, so that such axes broadcast. */
function labelsOf(term: string, rank: number): Labels {
  const count = Math.max(0, rank - term.length + ELLIPSIS.length);
  const digits = indices(count).map((axis) => MAX_RANK - count + axis);
  return [...term.replace(ELLIPSIS, digits.join(''))];
}

/** Without an output term, the result has the ellipsis and then the letters that occur once, in order. */
function resultLabels(output: string | undefined, all: Labels): Labels {
  const distinct = [...new Set(all)].sort();
  const once = distinct.filter((label) => all.indexOf(label) === all.lastIndexOf(label));
  const term = output ?? ELLIPSIS + once.join('').replace(/\d/g, '');
  const labels = [...term.replace(ELLIPSIS, distinct.join('').replace(/\D/g, ''))];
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

function einsum(node: Node): Tensor {
  const { inputs, output } = equationOf(node);
  if (inputs.length !== node.inputs.length)
    refuseModel(`the equation has ${inputs.length} terms for ${node.inputs.length} inputs`);
  const sizes = new Map<string, number>();
  const lastUse = new Map<string, number>();
  const all: string[] = [];
  const factors = inputs.map((term, index): Factor => {
    const x = node.tensor(index);
    const labels = labelsOf(term, x.shape.length);
    const fits = (label: string, axis: number): boolean =>
      x.shape[axis] === 1 || x.shape[axis] === (sizes.get(label) ?? x.shape[axis]);
    if (labels.length !== x.shape.length || !labels.every(fits))
      refuseModel(`input ${index} is ${formatShape(x.shape)}, which does not fit the term ${quoted(term)}`);
    all.push(...labels);
    // An axis of size 1 broadcasts, which is the same as lacking its label.
    const varying = labels.filter((_, axis) => x.shape[axis] !== 1);
    const squeezed = x.reshape(x.shape.filter((size) => size !== 1));
    for (const [axis, label] of varying.entries()) {
      sizes.set(label, squeezed.shape[axis]);
      lastUse.set(label, index);
    }
    return { x: squeezed, labels: varying };
  });
  const result = resultLabels(output, all);
  const product = factors.reduce((sofar, next, index) =>
    contracted(node, sofar, next, (label) => result.includes(label) || Number(lastUse.get(label)) > index),
  );
  const groups = result.map((label) => (sizes.has(label) ? [label] : []));
  return grouped(
    summed(product, (label) => result.includes(label)),
    groups,
  );
}

export const EINSUM: Translators = {
  Einsum: { lacks: (node) => [equationOf(node).inputs.some(repeatsLetter) && 'a diagonal'], run: einsum },
};
