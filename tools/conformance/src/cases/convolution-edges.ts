import { filled, INF, NAN, plane, row, type StatedCase } from './literal.js';

const LARGEST = 2 ** 31 - 1;
const IDENTITY = plane([1]);

function activation(title: string, kind: unknown, y: number[]): StatedCase {
  const inputs = { x: row([NAN, -INF, INF, -2, 0]), weight: IDENTITY };
  return {
    name: 'conv2d',
    title: `${title} passes NaN on`,
    inputs,
    options: { activation: kind },
    outputs: { y: row(y) },
  };
}

function kink(title: string, kind: unknown, y: number[], dx: number[]): StatedCase {
  return {
    name: 'conv2d',
    title: `${title} takes its derivative from y`,
    inputs: { x: row([-1, 0, 0.0625, 0.1, 3]), weight: IDENTITY },
    options: { activation: kind },
    outputs: { y: row(y) },
    dy: row([1, 1, 1, 1, 1]),
    gradients: { x: row(dx), residual: row(dx) },
  };
}

export const CONVOLUTION_EDGES: readonly StatedCase[] = [
  activation('relu', 'relu', [NAN, 0, INF, 0, 0]),
  activation('sigmoid', 'sigmoid', [NAN, 0, 1, 1 / (1 + Math.exp(2)), 0.5]),
  activation('leakyRelu', { leakyRelu: 0.5 }, [NAN, -INF, INF, -1, 0]),
  activation('clamp', { clamp: [-1, 6] }, [NAN, -1, 6, -1, 0]),
  kink('relu', 'relu', [0, 0, 0.0625, 0.1, 3], [0, 0, 1, 1, 1]),
  kink('leakyRelu', { leakyRelu: 0.5 }, [-0.5, 0, 0.0625, 0.1, 3], [0.5, 0.5, 1, 1, 1]),
  kink('clamp', { clamp: [0, 0.1] }, [0, 0, 0.0625, 0.1, 0.1], [0, 0, 1, 0, 0]),
  {
    name: 'conv2d',
    title: 'sigmoid saturates without overflow',
    inputs: { x: row([-60000, -800, -90, 90, 800, 60000]), weight: IDENTITY },
    options: { activation: 'sigmoid' },
    outputs: { y: row([0, 0, 0, 1, 1, 1]) },
  },
  {
    name: 'conv2d',
    title: 'float16 rounds once, at the end',
    inputs: { x: row([60000], [60000], [-60000], [-59968]), weight: filled([1, 4, 1, 1], 1) },
    outputs: { y: row([32]) },
  },
  {
    name: 'conv2d',
    title: 'the largest stride',
    inputs: { x: plane([1, 2, 3], [4, 5, 6]), weight: plane([1, 10]) },
    options: { stride: LARGEST },
    outputs: { y: plane([21]) },
    dy: plane([2]),
    gradients: { x: plane([2, 20, 0], [0, 0, 0]), weight: plane([2, 4]) },
  },
  {
    name: 'conv2d',
    title: 'the largest stride and pads',
    inputs: { x: plane([1, 2], [3, 4]), weight: plane([5]) },
    options: { stride: LARGEST, padding: LARGEST },
    outputs: { y: plane([0, 0, 0], [0, 5, 0], [0, 0, 0]) },
    dy: filled([1, 1, 3, 3], 1),
    gradients: { x: plane([5, 0], [0, 0]), weight: plane([1]) },
  },
  {
    name: 'conv2d',
    title: 'the largest dilation',
    inputs: { x: plane([1, 2], [3, 4]), weight: plane([9, 8], [7, 2]) },
    options: { dilation: LARGEST - 1, padding: { top: LARGEST - 1, left: LARGEST - 1 } },
    outputs: { y: plane([2, 4], [6, 8]) },
    dy: filled([1, 1, 2, 2], 1),
    gradients: { x: plane([2, 2], [2, 2]), weight: plane([0, 0], [0, 10]) },
  },
  {
    name: 'conv2d',
    title: 'a wide layer with a huge dilation',
    inputs: { x: filled([1, 64, 8, 8], 1), weight: filled([64, 64, 3, 3], 0.5) },
    options: { dilation: 2 ** 30 - 1, padding: 'same' },
    outputs: { y: filled([1, 64, 8, 8], 32) },
    dy: filled([1, 64, 8, 8], 1),
    gradients: { x: filled([1, 64, 8, 8], 32) },
  },
  {
    name: 'conv2dTranspose',
    title: 'the largest stride and pads',
    inputs: { x: plane([1, 2], [3, 4]), weight: plane([5, 6]) },
    options: { stride: LARGEST, padding: { top: LARGEST, left: LARGEST } },
    outputs: { y: plane([20, 24]) },
    dy: plane([1, 2]),
    gradients: { x: plane([0, 0], [0, 17]), weight: plane([4, 8]) },
  },
  {
    name: 'conv2dTranspose',
    title: 'the largest dilation',
    inputs: { x: plane([1, 2]), weight: plane([9, 8], [7, 3]) },
    options: { dilation: LARGEST - 1, padding: { top: LARGEST - 1, left: LARGEST - 1 } },
    outputs: { y: plane([3, 6]) },
    dy: plane([1, 2]),
    gradients: { x: plane([3, 6]), weight: plane([0, 0], [0, 5]) },
  },
  {
    name: 'conv2d',
    title: 'int8 sums do not saturate, and wrap in int32',
    dtypes: ['int8'],
    inputs: { x: filled([1, 4, 1, 1], -128), weight: filled([1, 4, 1, 1], -128), bias: filled([1], LARGEST) },
    outputs: { y: row([65535 - 2 ** 31]) },
  },
  {
    name: 'conv2d',
    title: 'int32 products wrap',
    dtypes: ['int32'],
    inputs: { x: row([LARGEST, 65536, -(2 ** 31)]), weight: plane([LARGEST]) },
    outputs: { y: row([1, -65536, -(2 ** 31)]) },
  },
  {
    name: 'conv2d',
    title: 'int64 products wrap, and keep their low bits',
    dtypes: ['int64'],
    inputs: { x: row([2 ** 32 + 1], [-(2 ** 33)]), weight: row([2 ** 32 + 1], [1]) },
    outputs: { y: row([1]) },
  },
];
