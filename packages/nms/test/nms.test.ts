import { createDevice, inferShape } from '@visionops/core';
import { batchedNms, nms, nmsOp } from '@visionops/nms';
import { expect, test } from 'vitest';

const device = await createDevice();
const read = ({ indices, count }) =>
  Promise.all([indices, count].map(async (tensor) => Array.from(await tensor.read(), Number)));

/** A chain: each overlaps the next by exactly a half of their union, and the first the last by a fifth. */
const CHAIN = [0, 0, 3, 1, 1, 0, 4, 1, 2, 0, 5, 1];
const boxes = device.tensor(CHAIN, [3, 4]);
const scores = device.tensor([0.75, 0.5, 0.25], [3]);

test.each([
  [{ iouThreshold: 0.4 }, [0, 2, -1], 2],
  [{ iouThreshold: 0.5 }, [0, 1, 2], 3],
  [{ iouThreshold: 0.1 }, [0, -1, -1], 1],
  [{ iouThreshold: 0.4, maxOutputs: 1 }, [0], 1],
  [{ iouThreshold: 0.4, maxOutputs: 0 }, [], 0],
  [{ iouThreshold: 0.4, maxOutputs: 4, scoreThreshold: 0.25 }, [0, -1, -1, -1], 1],
])('a chain of boxes, with %j', async (options, indices, count) => {
  expect(await read(nms(boxes, scores, options))).toEqual([indices, [count]]);
});

test.each([
  ['xywh', [0, 0, 3, 1, 1, 0, 3, 1, 2, 0, 3, 1]],
  ['cxcywh', [1.5, 0.5, 3, 1, 2.5, 0.5, 3, 1, 3.5, 0.5, 3, 1]],
  ['diagonal', [3, 1, 0, 0, 1, 1, 4, 0, 5, 0, 2, 1]],
])('the same boxes as %s, in float16', async (boxFormat, values) => {
  const result = nms(device.tensor(values, [3, 4], 'float16'), scores, { iouThreshold: 0.4, boxFormat });
  expect(await read(result)).toEqual([[0, 2, -1], [2]]);
});

test('each class of scores is suppressed alone, and of equal scores the first is best', async () => {
  const byClass = device.tensor([1, 1, 1, 0, 1, 0], [1, 2, 3]);
  const result = nms(boxes.reshape([1, 1, 3, 4]), byClass, { iouThreshold: 0.4 });
  expect([result.indices.shape, result.count.shape]).toEqual([
    [1, 2, 3],
    [1, 2],
  ]);
  expect(await read(result)).toEqual([
    [0, 2, -1, 1, -1, -1],
    [2, 1],
  ]);
});

test('batchedNms suppresses only within a class', async () => {
  const classes = device.tensor([7, 3, 3], [3], 'int32');
  expect(await read(batchedNms(boxes, scores, classes, { iouThreshold: 0.4 }))).toEqual([[0, 1, -1], [2]]);
});

test('of no boxes, none is kept', async () => {
  const none = [device.zeros([0, 4]), device.zeros([0])];
  expect(await read(nms(...none, { iouThreshold: 0.5 }))).toEqual([[], [0]]);
  expect(await read(nms(...none, { iouThreshold: 0.5, maxOutputs: 2, boxFormat: 'diagonal' }))).toEqual([
    [-1, -1],
    [0],
  ]);
});

test('unknown sizes flow', () => {
  const inputs = {
    boxes: { shape: [2, null, 4], dtype: 'float32' },
    scores: { shape: [null, null], dtype: 'float32' },
  };
  expect(inferShape(nmsOp, inputs, { iouThreshold: 0.5 })).toEqual({
    indices: { shape: [2, null], dtype: 'int64' },
    count: { shape: [2], dtype: 'int64' },
  });
});

test.each([
  ['INVALID_OPTION', /^nms: iouThreshold must be a number from 0 to 1/, () => nms(boxes, scores, {})],
  ['INVALID_OPTION', /scoreThreshold/, () => nms(boxes, scores, { iouThreshold: 0, scoreThreshold: NaN })],
  ['SHAPE_MISMATCH', /got \[3, 4\] and \[2\]/, () => nms(boxes, device.zeros([2]), { iouThreshold: 0 })],
  [
    'SHAPE_MISMATCH',
    /got \[4\] and \[\]/,
    () => nms(device.zeros([4]), device.zeros([]), { iouThreshold: 0 }),
  ],
  ['DTYPE_MISMATCH', /classes must be/, () => batchedNms(boxes, scores, scores, { iouThreshold: 0 })],
])('%s: %s', (code, message, run) => {
  expect(run).toThrow(expect.objectContaining({ code, message: expect.stringMatching(message) }));
});
