import { expect, test } from 'vitest';
import { relativeError } from '../playground/src/accuracy.js';
import { drawingOf } from '../playground/src/page/model/drawing.js';
import { inputPlanes, outputPlanes } from '../playground/src/page/model/planes.js';

test.each([
  ['a mask', [1, 3, 240, 320], [1, 1, 240, 320], [1, 240, 320]],
  ['a depth map', [1, 3, 240, 320], [1, 120, 160], [1, 120, 160]],
  ['a map of rounded sides', [1, 3, 240, 320], [1, 8, 10], [1, 8, 10]],
  ['classes, channels last', [1, 257, 257, 3], [1, 257, 257, 21], [21, 257, 257]],
  ['a picture in the other layout', [1, 3, 64, 64], [1, 128, 128, 3], [3, 128, 128]],
  ['features of another shape', [1, 3, 240, 320], [100, 1, 28, 28], [1, 28, 28]],
  ['scores', [1, 3, 224, 224], [1, 1000, 1, 1], undefined],
  ['a table of boxes', [1, 3, 416, 416], [1, 3549, 85], undefined],
  ['a nearly square table', [1, 3, 800, 800], [1, 100, 92], undefined],
  ['no detections', [1, 3, 224, 224], [0, 1, 28, 28], undefined],
  ['a scalar', [1, 3, 224, 224], [], undefined],
])('%s: for an input of %j, an output of %j is the image %j', (_, input, output, expected) => {
  const planes = outputPlanes(output, inputPlanes(input));
  expect(planes && [planes.channels, planes.height, planes.width]).toEqual(expected);
});

test.each([
  [[0, 0.2, 1.1], [0, 51, 255], '0 to 1'],
  [[-1, 0.2, 1], [0, 153, 255], '-1 to 1'],
  [[-9, 51, 270], [0, 51, 255], '0 to 255'],
  [[-2, -1, 3], [0, 51, 255], '-2 to 3'],
  [[Number.NaN, 0.2, Number.POSITIVE_INFINITY], [0, 51, 255], '0 to 1'],
])('the colour %j is drawn as %j', (colour, levels, range) => {
  const { image, legend } = drawingOf(colour, inputPlanes([3, 1, 1]), 'colour', false);
  expect([[...image.pixels], legend]).toEqual([levels, `RGB, black to white: ${range}`]);
});

test('pixels with the same largest channel have the same colour, and the first channel is black', () => {
  const { image } = drawingOf([9, 0, 0, 0, 1, 5, 1, 7, 2, 2, 2, 2], inputPlanes([3, 1, 4]), 'argmax', false);
  const [a, b, c, d] = [0, 3, 6, 9].map((start) => String(image.pixels.subarray(start, start + 3)));
  expect([a, b === d, new Set([a, b, c]).size]).toEqual(['0,0,0', true, 3]);
});

test.each([
  [[1, -3], [1, -4], 0.25],
  [[0, Number.NaN], [0, Number.NaN], 0],
  [[1, Number.NaN], [1, 2], Number.NaN],
  [[1, Number.POSITIVE_INFINITY], [2, Number.POSITIVE_INFINITY], 0.5],
])('%j differs from %j by %d', (actual, expected, error) => {
  expect(relativeError(actual, expected)).toBe(error);
});
