import { type ErrorCode, inferShape, OpError, type Spec } from '@visionops/core';
import {
  roiAlignBackwardOp,
  roiAlignOp,
  roiPoolBackwardOp,
  roiPoolOp,
  roiPoolWithArgmaxOp,
} from '@visionops/roi-pooling';
import { expect, test } from 'vitest';

const spec = (...shape: Spec['shape']): Spec => ({ shape, dtype: 'float32' });
const inputs = { x: spec(null, 3, null, 8), rois: spec(null, 5) };
const dy = spec(4, 3, 2, 2);
const saved = { dy, rois: spec(4, 5), argmax: { ...dy, dtype: 'int32' } } as const;
const backward = { outputSize: 2, inputShape: [1, 3, 8, 8] };

test('infers with an unknown image and number of boxes', () => {
  const y = spec(null, 3, 7, 5);
  expect(inferShape(roiPoolOp, inputs, { outputSize: [7, 5] })).toEqual({ y });
  expect(inferShape(roiPoolWithArgmaxOp, inputs, { outputSize: [7, 5] })).toEqual({
    y,
    argmax: { ...y, dtype: 'int32' },
  });
  expect(inferShape(roiAlignOp, inputs, { outputSize: 7, layout: 'NHWC' })).toEqual({
    y: spec(null, 7, 7, 8),
  });
});

test('infers every gradient', () => {
  const x = spec(...backward.inputShape);
  expect(inferShape(roiPoolBackwardOp, saved, backward)).toEqual({ x, rois: saved.rois });
  expect(inferShape(roiAlignBackwardOp, { dy, rois: saved.rois }, backward)).toEqual({ x });
});

test.each<[ErrorCode, string, Record<string, Spec>, object?]>([
  [
    'INVALID_OPTION',
    'outputSize must be a number or [height, width], got undefined',
    {},
    { outputSize: undefined },
  ],
  ['INVALID_OPTION', 'outputSize must be an integer from 1 to 2147483647, got 0', {}, { outputSize: [7, 0] }],
  [
    'INVALID_OPTION',
    'spatialScale must be a finite number, 0 or more, got Infinity',
    {},
    { spatialScale: Infinity },
  ],
  ['INVALID_OPTION', 'samplingRatio must be an integer from -1 to 64, got 65', {}, { samplingRatio: 65 }],
  ['INVALID_OPTION', 'aligned must be true or false, got 1', {}, { aligned: 1 }],
  ['SHAPE_MISMATCH', 'rois must be [?, 5] (batch index, x1, y1, x2, y2), got [2, 4]', { rois: spec(2, 4) }],
  ['DTYPE_MISMATCH', 'rois must be float64, got float32', { x: { ...inputs.x, dtype: 'float64' } }],
])('roiAlign refuses with %s: %s', (code, message, changed, options?) => {
  const infer = () => inferShape(roiAlignOp, { ...inputs, ...changed }, { outputSize: 7, ...options });
  expect(infer).toThrow(new OpError(code, `roiAlign: ${message}`));
});

test.each<[ErrorCode, string, Record<string, Spec>, object?]>([
  ['INVALID_OPTION', "inputShape must be x's shape, got undefined", {}, { inputShape: undefined }],
  [
    'SHAPE_MISMATCH',
    'inputShape must have 4 dimensions, [N, C, H, W], got [8, 8]',
    {},
    { inputShape: [8, 8] },
  ],
  ['SHAPE_MISMATCH', 'dy must be [4, 3, 7, 7] (the shape of y), got [4, 3, 2, 2]', {}, { outputSize: 7 }],
  [
    'SHAPE_MISMATCH',
    'argmax must be [4, 3, 2, 2] (the shape of y), got [4]',
    { argmax: { shape: [4], dtype: 'int32' } },
  ],
  ['DTYPE_MISMATCH', 'argmax must be int32, got float32', { argmax: dy }],
])('roiPoolBackward refuses with %s: %s', (code, message, changed, options?) => {
  const infer = () => inferShape(roiPoolBackwardOp, { ...saved, ...changed }, { ...backward, ...options });
  expect(infer).toThrow(new OpError(code, `roiPoolBackward: ${message}`));
});
