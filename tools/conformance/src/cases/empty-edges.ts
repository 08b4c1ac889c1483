import type { Shape } from '@visionops/core/operator';
import { mapValues } from '../host.js';
import type { FunctionName, Options } from '../operators.js';
import { filled, type StatedCase } from './literal.js';

/** With ones for inputs and no product to add, y is the bias and only the bias has a gradient. */
function empty(
  name: FunctionName,
  title: string,
  shapes: Record<string, Shape>,
  y: Shape,
  options: Options = {},
): StatedCase {
  const { rois, ...varying } = shapes;
  const pixels = y[0] * y[2] * y[3];
  return {
    name,
    title,
    options,
    inputs: { ...mapValues(varying, (shape) => filled(shape, 1)), ...(rois && { rois: filled(rois, 0) }) },
    outputs: {
      y: filled(y, shapes.bias ? 1 : 0),
      ...(name === 'roiPoolWithArgmax' && { argmax: filled(y, -1) }),
    },
    dy: filled(y, 1),
    gradients: mapValues(varying, (shape, key) => filled(shape, key === 'bias' ? pixels : 0)),
  };
}

/** 1x1 layers: a title, x's shape, and the output channels. */
const LAYERS: readonly [string, Shape, number][] = [
  ['an empty batch', [0, 2, 3, 3], 4],
  ['no input channels', [2, 0, 3, 3], 4],
  ['no output channels', [2, 2, 3, 3], 0],
];

const FEATURES: readonly [string, Shape, number][] = [
  ['no boxes', [2, 3, 4, 4], 0],
  ['no images', [0, 3, 4, 4], 2],
  ['no channels', [2, 0, 4, 4], 2],
  ['an image of no rows', [2, 3, 0, 4], 2],
  ['an image of no columns', [2, 3, 4, 0], 2],
];

const NO_ROWS = { x: [1, 2, 0, 3], weight: [2, 2, 3, 3], bias: [2] };

export const EMPTY_EDGES: readonly StatedCase[] = [
  ...LAYERS.flatMap(([title, x, outputs]) => {
    const shapes = { x, weight: [outputs, x[1], 1, 1], bias: [outputs] };
    const y = x.with(1, outputs);
    return [
      empty('conv2d', title, shapes, y),
      empty('conv2dTranspose', title, { ...shapes, weight: [x[1], outputs, 1, 1] }, y),
      empty('deformableConv2d', title, { ...shapes, offset: x.with(1, 2), mask: x.with(1, 1) }, y),
    ];
  }),
  empty('conv2d', 'an image of no rows', NO_ROWS, [1, 2, 2, 5], { padding: 2 }),
  empty('conv2dTranspose', 'an image of no rows', NO_ROWS, [1, 2, 2, 5]),
  empty('deformableConv2d', 'an image of no rows', { ...NO_ROWS, offset: [1, 18, 2, 5] }, [1, 2, 2, 5], {
    padding: 2,
  }),
  empty(
    'deformableConv2d',
    'two billion channels of nothing',
    { x: [3, 2 ** 31 - 1, 0, 1], weight: [0, 2 ** 31 - 1, 1, 1], offset: [3, 2, 2, 3] },
    [3, 0, 2, 3],
    { padding: 1 },
  ),
  ...FEATURES.flatMap(([title, x, boxes]) =>
    (['roiPoolWithArgmax', 'roiAlign'] as const).map((name) =>
      empty(name, title, { x, rois: [boxes, 5] }, [boxes, x[1], 2, 2], {
        outputSize: 2,
        samplingRatio: name === 'roiAlign' ? 2 : undefined,
      }),
    ),
  ),
  empty('temporalShift', 'no frames', { x: [0, 4, 2, 2] }, [0, 4, 2, 2], { segments: 3 }),
  empty('temporalShift', 'clips of one frame', { x: [2, 4, 2, 2] }, [2, 4, 2, 2], {
    segments: 1,
    shiftRatio: 0.5,
  }),
];
