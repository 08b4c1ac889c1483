import { filled, INF, type Literal, NAN, plane, row, type StatedCase } from './literal.js';

const LOWEST = -3.4028234663852886e38;
const REACH = 2 ** 24;
const options = { outputSize: 1 };

function boxes(...rois: number[][]): Literal {
  return { shape: [rois.length, 5], values: rois.flat() };
}

function perBox(...values: number[]): Literal {
  return { shape: [values.length, 1, 1, 1], values };
}

const VOID = boxes(
  ...[-1, 1, NAN, INF, 2 ** 32].map((image) => [image, 0, 0, 1, 1]),
  ...[NAN, INF, -INF, REACH + 2].flatMap((corner) =>
    [1, 2, 3, 4].map((at) => [0, 0, 0, 1, 1].with(at, corner)),
  ),
);
const voidResult = (value: number): Literal => filled([VOID.shape[0], 1, 1, 1], value);

export const ROI_EDGES: readonly StatedCase[] = [
  ...(['roiPoolWithArgmax', 'roiAlign'] as const).map(
    (name): StatedCase => ({
      name,
      title: 'void boxes give zeros and no gradient',
      inputs: { x: plane([1, 2], [3, 4]), rois: VOID },
      options,
      outputs: { y: voidResult(0), ...(name !== 'roiAlign' && { argmax: voidResult(-1) }) },
      dy: voidResult(1),
      gradients: { x: plane([0, 0], [0, 0]), ...(name !== 'roiAlign' && { rois: filled(VOID.shape, 0) }) },
    }),
  ),
  {
    name: 'roiPoolWithArgmax',
    title: 'the batch index is truncated toward zero',
    inputs: { x: perBox(5, 6), rois: boxes([-0.9, 0, 0, 0, 0], [0.9, 0, 0, 0, 0], [1.9, 0, 0, 0, 0]) },
    options,
    outputs: { y: perBox(5, 5, 6), argmax: perBox(0, 0, 0) },
  },
  {
    name: 'roiPoolWithArgmax',
    title: 'the first maximum in row-major order wins, and NaN is skipped',
    inputs: {
      x: plane([NAN, 1, 7], [7, NAN, 7], [7, 2, NAN]),
      rois: boxes([0, 0, 0, 2, 2], [0, 0, 0, 1, 2]),
    },
    options,
    outputs: { y: perBox(7, 7), argmax: perBox(2, 3) },
    dy: perBox(1, 2),
    gradients: { x: plane([0, 0, 1], [2, 0, 0], [0, 0, 0]) },
  },
  {
    name: 'roiPoolWithArgmax',
    title: 'a bin with nothing above the lowest float32 has no argmax',
    inputs: { x: row([NAN, -INF, LOWEST, INF]), rois: boxes([0, 0, 0, 4, 0]) },
    options: { outputSize: [1, 5] },
    outputs: { y: row([LOWEST, LOWEST, LOWEST, INF, 0]), argmax: row([-1, -1, -1, 3, -1]) },
    dy: row([1, 1, 1, 1, 1]),
    gradients: { x: row([0, 0, 0, 1]) },
  },
  {
    name: 'roiPoolWithArgmax',
    title: 'corners round halves away from zero',
    inputs: { x: row([1, 2, 3, 4, 5]), rois: boxes([0, -0.5, 0, 2.5, 0]) },
    options: { outputSize: [1, 5] },
    outputs: { y: row([0, 1, 2, 3, 4]), argmax: row([-1, 0, 1, 2, 3]) },
  },
  {
    name: 'roiPoolWithArgmax',
    title: 'the largest box costs no more than the image',
    inputs: { x: plane([1, 4], [3, 2]), rois: boxes([0, -REACH, -REACH, REACH, REACH]) },
    options,
    outputs: { y: perBox(4), argmax: perBox(1) },
  },
  {
    name: 'roiPoolBackward',
    title: 'an argmax outside the plane adds nothing',
    inputs: {
      dy: row([1, 2, 3, 4, 5]),
      rois: boxes([0, 0, 0, 0, 0]),
      argmax: row([-2, 1, 2 ** 31 - 1, -(2 ** 31), 0]),
    },
    options: { outputSize: [1, 5], inputShape: [1, 1, 1, 1] },
    outputs: { x: row([5]) },
  },
  {
    name: 'roiAlign',
    title: 'the largest box costs no more than the image',
    inputs: { x: plane([1, 4], [3, 2]), rois: boxes([0, -REACH, -REACH, REACH, REACH]) },
    options,
    // A few samples of 2^50 lie in the image, which is within float32's accuracy of none.
    dtypes: ['float32', 'float16'],
    outputs: { y: perBox(0) },
    dy: perBox(1),
    gradients: { x: plane([0, 0], [0, 0]) },
  },
  {
    name: 'roiAlign',
    title: 'samples from -1 to the width are clamped in, and others count as 0',
    inputs: { x: row([2, 6]), rois: boxes([0, -2, 0, 4, 1]) },
    options: { outputSize: [1, 6], samplingRatio: 1 },
    outputs: { y: row([0, 2, 2, 6, 6, 0]) },
    dy: row([1, 2, 4, 8, 16, 32]),
    gradients: { x: row([6, 24]) },
  },
  {
    name: 'roiAlign',
    title: 'a call whose only box lies below the image reads nothing',
    inputs: { x: filled([1, 2, 4, 4], 1), rois: boxes([0, 2, 9, 4, 12]) },
    options,
    outputs: { y: filled([1, 2, 1, 1], 0) },
  },
  {
    name: 'roiAlign',
    title: 'a call whose only box lies beside the image reads nothing',
    inputs: { x: filled([1, 2, 4, 4], 1), rois: boxes([0, 9, 2, 12, 4]) },
    options,
    outputs: { y: filled([1, 2, 1, 1], 0) },
  },
  {
    name: 'roiAlign',
    title: 'an empty or reversed aligned box has no adaptive samples',
    inputs: { x: plane([1, 2], [3, 4]), rois: boxes([0, 1, 1, 1, 1], [0, 2, 2, 0, 0], [0, 0, 2, 2, 0]) },
    options,
    outputs: { y: perBox(0, 0, 0) },
  },
  {
    name: 'roiAlign',
    title: 'thousands of samples of one pixel add up accurately',
    inputs: { x: plane([0.7]), rois: boxes(...new Array(12).fill([0, 0, 0, 1, 1])) },
    options: { outputSize: 1, samplingRatio: 64 },
    outputs: { y: filled([12, 1, 1, 1], 0.7) },
    dy: filled([12, 1, 1, 1], 0.3),
    gradients: { x: plane([3.6]) },
  },
  {
    name: 'roiAlign',
    title: 'a scale of 0 samples the first pixel, at the largest sampling ratio',
    inputs: { x: plane([5, 2], [3, 4]), rois: boxes([0, 10, 20, 1e30, 40]) },
    options: { outputSize: 1, spatialScale: 0, samplingRatio: 64 },
    outputs: { y: perBox(5) },
  },
];
