import { filled, INF, NAN, plane, row, type StatedCase } from './literal.js';

const name = 'deformableConv2d';
const weight = plane([1]);
const WILD = [NAN, INF, -INF, 3e9, -3e9, 2 ** 32, 1e30];
const zeros = WILD.map(() => 0);
const LARGEST = 2 ** 31 - 1;

export const DEFORMABLE_EDGES: readonly StatedCase[] = [
  ...Object.entries({ row: row(WILD, zeros), column: row(zeros, WILD) }).map(
    ([axis, offset]): StatedCase => ({
      name,
      title: `NaN, infinite and huge ${axis} offsets sample 0`,
      inputs: { x: filled([1, 1, 1, 7], 3), offset, weight, mask: filled([1, 1, 1, 7], 2) },
      outputs: { y: row(zeros) },
      dy: filled([1, 1, 1, 7], 1),
      gradients: { x: row(zeros), offset: row(zeros, zeros), mask: row(zeros), weight: plane([0]) },
    }),
  ),
  {
    name,
    title: 'the window is open at -1 and at the width',
    inputs: { x: row([2, 4, 6, 8]), offset: row([0, 0, 0, 0], [-1, -1.5, 1.5, 1]), weight },
    outputs: { y: row([0, 1, 4, 0]) },
    dy: row([1, 1, 1, 1]),
    gradients: { x: row([0.5, 0, 0, 0.5]), offset: row([0, -1, -4, 0], [0, 2, -8, 0]) },
  },
  {
    name,
    title: 'a whole-number position has the slope to its right',
    inputs: { x: row([1, 3, 7]), offset: row([0, 0, 0], [0, 0, 0]), weight },
    outputs: { y: row([1, 3, 7]) },
    dy: row([1, 1, 1]),
    gradients: { offset: row([-1, -3, -7], [2, 4, -7]) },
  },
  {
    name,
    title: 'a tiny negative offset has the slope to its left',
    dtypes: ['float32', 'float64'],
    inputs: { x: row([1, 3, 7]), offset: row([0, 0, 0], [-1e-20, -1e-20, -1e-20]), weight },
    outputs: { y: row([1, 3, 7]) },
    dy: row([1, 1, 1]),
    gradients: { offset: row([-1, -3, -7], [1, 2, 4]) },
  },
  ...Object.entries({ tiny: 1e-20, denormal: 1e-40 }).map(
    ([kind, size]): StatedCase => ({
      name,
      title: `a ${kind} offset stays inside the window at both ends`,
      dtypes: ['float32', 'float64'],
      inputs: { x: row([5]), offset: row([0, 0, 0], [size, 0, -size]), weight },
      options: { padding: [0, 1] },
      outputs: { y: row([0, 5, 0]) },
      dy: row([1, 1, 1]),
      gradients: { offset: row([0, -5, 0], [5, -5, -5]) },
    }),
  ),
  {
    name,
    title: 'a sample or corner outside the image takes nothing from a NaN inside it',
    inputs: { x: row([NAN, 2, 4]), offset: row([0, 9, 0.5], [0.5, -1, 0.5]), weight },
    outputs: { y: row([NAN, 0, 1]) },
  },
  {
    name,
    title: 'a huge offset leads back from a huge pad',
    dtypes: ['float32', 'float64'],
    inputs: { x: row([3, 5]), offset: row([0, 0, 0], [2 ** 31, 0, -(2 ** 31)]), weight },
    options: { stride: LARGEST, padding: [0, LARGEST] },
    outputs: { y: row([5, 3, 0]) },
    dy: row([1, 2, 4]),
    gradients: { x: row([2, 1]) },
  },
];
