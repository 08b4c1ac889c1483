/** Each primitive's vector-Jacobian product, in primitives. Gradients are held in their domain until the end. */
import { differentiate } from '../../expression/derivative.js';
import { domainOf } from '../../expression/program.js';
import { indices } from '../axes.js';
import type { CopyParams } from '../copy.js';
import { type GatherParams, gather } from '../gather.js';
import { gemm } from '../gemm.js';
import type { Node, View } from '../graph.js';
import { convert, type Formula, type MapSettings, map, reduce } from '../map.js';
import { reshape } from '../reshape.js';
import { type ScanParams, scan } from '../scan.js';
import { type ScatterParams, scatter } from '../scatter.js';
import { broadcastTo, narrow, permute, reversed, sliceOf } from '../views.js';
import { type Taps, tabulate, tapLists, type WindowSettings, type Windows, window } from '../window.js';
import { sumTo } from './views.js';

/** A view that a node reads, and a share of its gradient. */
export type Share = readonly [of: View, gradient: View];

export type Rule<Settings> = (node: Node<Settings>, dy: View) => Share[];

function filled(like: View, value: number): View {
  return broadcastTo(map(value, { dtype: domainOf(like.dtype) }), like.shape);
}

function widened(x: View): View {
  return convert(x, domainOf(x.dtype));
}

export const ofMap: Rule<MapSettings> = ({ settings: { expression, shape, axes, domain } }, dy) =>
  [...differentiate(expression, dy)].map(([leaf, formula]): Share => {
    const options = { shape, domain, dtype: domainOf(leaf.dtype) };
    // Without reductions of its own, the sum over a leaf's repeats joins the expression.
    const each = axes.length > 0 ? reduce(formula, axes, options) : formula;
    return [leaf, sumTo(leaf.shape, each, options)];
  });

const ofCopy: Rule<CopyParams> = ({ inputs, settings }, dy) =>
  settings.pieces.map(({ start, step }, i) => [inputs[i], sliceOf(dy, start, inputs[i].shape, step)]);

/** The transposed weights: a window over the outputs that read each of `length` pixels. */
function adjointOf(windows: Windows, length: number): Windows {
  let readers: Map<number, number>[] | undefined;
  const transpose = (taps: Taps): Map<number, number>[] => {
    const byPixel = indices(length).map(() => new Map<number, number>());
    for (const [output, list] of tapLists(taps).entries())
      for (const [pixel, weight] of list) byPixel[pixel].set(output, weight);
    return byPixel;
  };
  const at: Windows['at'] = (pixel) => {
    readers ??= transpose(tabulate(windows, length, true));
    const weights = readers[pixel];
    const outputs = [...weights.keys()];
    const [first = 0] = outputs;
    return {
      first,
      count: (outputs.at(-1) ?? -1) - first + 1,
      weight: (tap) => weights.get(first + tap) ?? 0,
    };
  };
  return { size: length, at };
}

const ofWindow: Rule<WindowSettings> = ({ inputs: { x }, settings }, dy) => {
  const { axis, rows, columns, height, width } = settings;
  if (settings.combine === 'sum')
    return [
      [x, window(dy, { ...settings, rows: adjointOf(rows, height), columns: adjointOf(columns, width) })],
    ];
  const flat = (image: View): View =>
    reshape(image, image.shape.toSpliced(axis, 2, image.shape[axis] * image.shape[axis + 1]));
  const argmax = window(x, { ...settings, combine: 'argmax' });
  // A scatter would count -1 from the end.
  const index = map(['select', ['lt', argmax, 0], height * width, argmax]);
  return [[x, reshape(scatter(flat(filled(x, 0)), axis, flat(index), flat(dy), 'add'), x.shape)]];
};

const ofGemm: Rule<undefined> = ({ inputs: { a, b, bias } }, dy) => {
  const rank = dy.shape.length;
  const transposed = (x: View): View =>
    permute(widened(x), indices(rank).toSpliced(-2, 2, rank - 1, rank - 2));
  const factors: Share[] = [
    [a, gemm(dy, transposed(b))],
    [b, gemm(transposed(a), dy)],
  ];
  return bias ? [...factors, [bias, dy]] : factors;
};

const ofGather: Rule<GatherParams> = ({ inputs: { x, index, weights }, settings: { axis } }, dy) => {
  const tapOf = (taps: View, tap: number): View => reshape(narrow(taps, 0, tap, 1), dy.shape);
  let dx = filled(x, 0);
  for (let tap = 0; tap < index.shape[0]; tap++)
    dx = scatter(dx, axis, tapOf(index, tap), weights ? map(['mul', dy, tapOf(weights, tap)]) : dy, 'add');
  if (!weights) return [[x, dx]];
  const sampled = gather(broadcastTo(x, [index.shape[0], ...x.shape]), axis + 1, index);
  return [
    [x, dx],
    [weights, map(['mul', sampled, dy])],
  ];
};

const ofScatter: Rule<ScatterParams> = ({ inputs: { x, index, updates }, outputs: { y }, settings }, dy) => {
  const { axis, combine } = settings;
  const origin = x.shape.map(() => 0);
  const atUpdates = (values: View): View =>
    gather(sliceOf(values, origin, updates.shape.with(axis, x.shape[axis])), axis, index);
  const over = (formula: (value: View) => Formula, how: 'add' | 'mul', atTargets = formula): View =>
    scatter(map(formula(x)), axis, index, map(atTargets(updates)), how);
  const both = (formula: (value: View, at: (values: View) => View) => Formula): Share[] => [
    [x, map(formula(x, (values) => values))],
    [updates, map(formula(updates, atUpdates))],
  ];

  if (combine === 'add') {
    return [
      [x, dy],
      [updates, atUpdates(dy)],
    ];
  }
  if (combine === 'replace') {
    // Of updates with one index, only the last has any effect.
    const order = map(['add', ['coordinate', axis], 1], { shape: updates.shape, dtype: 'int32' });
    const last = scatter(broadcastTo(map(0, { dtype: 'int32' }), x.shape), axis, index, order, 'replace');
    const isLast = map(['eq', atUpdates(last), order], { dtype: 'bool' });
    return [
      [x, map(['select', last, 0, dy])],
      [updates, map(['select', isLast, atUpdates(dy), 0])],
    ];
  }
  if (combine === 'mul') {
    const nonzero = (value: View): Formula => ['select', value, value, 1];
    const [product, zeros] = [over(nonzero, 'mul'), over((value) => ['eq', value, 0], 'add')];
    return both((value, at) => [
      'select',
      ['eq', at(zeros), ['eq', value, 0]],
      ['mul', at(dy), ['div', at(product), nonzero(value)]],
      0,
    ]);
  }
  // Equal extrema share the gradient.
  const winners = over(
    (value) => ['eq', value, y],
    'add',
    (value) => ['eq', value, atUpdates(y)],
  );
  const share = map(['div', dy, winners]);
  return both((value, at) => ['select', ['eq', value, at(y)], at(share), 0]);
};

const ofScan: Rule<ScanParams> = ({ inputs: { x }, settings: { axis } }, dy) => [
  [x, reversed(scan(reversed(dy, axis), axis), axis)],
];

const RULES: Readonly<Record<string, Rule<never>>> = {
  'map@1': ofMap,
  'reduce@1': ofMap,
  'copy@1': ofCopy,
  'window@1': ofWindow,
  'gemm@1': ofGemm,
  'gather@1': ofGather,
  'scatter@1': ofScatter,
  'scan@1': ofScan,
};

/** What the gradient of a primitive's result gives to the views that it reads. */
export const ofPrimitive: Rule<never> = (node, dy) => RULES[node.primitive.id](node, dy);
