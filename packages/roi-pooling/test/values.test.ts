import { createDevice, fromFloat16 } from '@visionops/core';
import {
  type RoiAlignOptions,
  type RoiPoolOptions,
  roiAlign,
  roiAlignBackward,
  roiPool,
  roiPoolBackward,
  roiPoolWithArgmax,
} from '@visionops/roi-pooling';
import { expect, test } from 'vitest';

const device = await createDevice();
const ramp = (length: number) => Array.from({ length }, (_, i) => i + 1);
/** Pixel (row, column) holds 4 * row + column + 1. */
const x = device.tensor(ramp(16), [1, 1, 4, 4]);
const boxes = (...rois: number[][]) => device.tensor(rois.flat(), [rois.length, 5]);

test.each<[string, number[], RoiPoolOptions, number[]]>([
  ['a grid', [0, 0, 0, 3, 3], { outputSize: 2 }, [6, 8, 14, 16]],
  ['overlapping bins', [0, 0, 0, 2, 0], { outputSize: [1, 2] }, [2, 3]],
  ['a scaled box', [0, 0, 0, 8, 16], { outputSize: 1, spatialScale: 0.125 }, [10]],
  ['halves, rounded up', [0, 0, 0, 0.5, 1.5], { outputSize: 1 }, [10]],
  ['a negative half, rounded down and out of the image', [0, -0.5, 0, 0, 0], { outputSize: [1, 2] }, [0, 1]],
  ['a reversed box, as one pixel', [0, 2, 2, 0, 0], { outputSize: 1 }, [11]],
  ['a void box', [-1, 0, 0, 3, 3], { outputSize: 1 }, [0]],
])('roiPool of %s', async (_, box, options, values) => {
  const { y, argmax } = roiPoolWithArgmax(x, boxes(box), options);
  expect([...(await roiPool(x, boxes(box), options).read())]).toEqual(values);
  expect([...(await y.read())]).toEqual(values);
  expect([...(await argmax.read())]).toEqual(values.map((value) => value - 1));
});

test('the first maximum wins, and NaN is skipped', async () => {
  const tied = device.tensor([NaN, 7, 7, 1], [1, 1, 2, 2]);
  const { y, argmax } = roiPoolWithArgmax(tied, boxes([0, 0, 0, 1, 1]), { outputSize: 1 });
  expect([...(await y.read()), ...(await argmax.read())]).toEqual([7, 1]);
});

test.each([
  ['float32', 58],
  ['float64', 57],
] as const)('bin edges are computed in %s', async (dtype, last) => {
  const [line, box] = [
    device.tensor(ramp(60), [1, 1, 1, 60], dtype),
    device.tensor([0, 0, 0, 56, 0], [1, 5], dtype),
  ];
  expect((await roiPool(line, box, { outputSize: [1, 7] }).read())[6]).toBe(last);
});

test('float16 features take float32 boxes, in NHWC too', async () => {
  const half = device.tensor(ramp(8), [1, 2, 2, 2], 'float16');
  const y = roiPool(half, boxes([0, 0, 0, 2 ** 17, 0]), {
    outputSize: 1,
    spatialScale: 2 ** -17,
    layout: 'NHWC',
  });
  expect(y.shape).toEqual([1, 1, 1, 2]);
  expect([...fromFloat16(await y.read())]).toEqual([3, 4]);
});

test.each<[string, number[], Partial<RoiAlignOptions>, number[]]>([
  ['a grid', [0, 0, 0, 4, 4], { outputSize: 2 }, [3.5, 5.5, 11.5, 13.5]],
  ['one pixel', [0, 1, 1, 2, 2], {}, [6]],
  ['one pixel, not aligned', [0, 1, 1, 2, 2], { aligned: false }, [8.5]],
  ['a point, which has no samples', [0, 1, 1, 1, 1], { samplingRatio: -1 }, [0]],
  ['a point with a fixed count', [0, 1, 1, 1, 1], { samplingRatio: 1 }, [3.5]],
  ['a point, not aligned and so one pixel wide', [0, 1, 1, 1, 1], { aligned: false }, [8.5]],
  ['a sample at -1, which is clamped', [0, -1, 0, 0, 1], {}, [1]],
  ['a sample beyond -1, which is counted as 0', [0, -2, 0, 0, 1], {}, [0.5]],
  ['a void box', [0, 0, 0, NaN, 4], {}, [0]],
])('roiAlign of %s', async (_, box, options, values) => {
  expect([...(await roiAlign(x, boxes(box), { outputSize: 1, ...options }).read())]).toEqual(values);
});

const options = { outputSize: 1, inputShape: [1, 1, 2, 2] };
const square = (value: number) => device.tensor(new Array(4).fill(value), options.inputShape);

test("roiPool's gradient gathers at argmax, but not from void boxes or places outside the plane", async () => {
  const rois = boxes(...[0, 0, 0, -1].map((image) => [image, 0, 0, 1, 1]));
  const dy = device.tensor([1, 2, 4, 8], [4, 1, 1, 1]);
  const saved = { dy, rois, argmax: device.tensor(Int32Array.of(2, 2, 4, 0), dy.shape) };
  const gradients = roiPoolBackward(saved, { x: { add: square(10) }, rois: 'new' }, options);
  expect([...(await gradients.x.read())]).toEqual([10, 10, 13, 10]);
  expect(await gradients.rois.read()).toEqual(new Float32Array(20));
});

test("roiAlign's gradient is shared among the samples, and is zero with no boxes", async () => {
  const saved = { dy: device.tensor([8], [1, 1, 1, 1]), rois: boxes([0, 0, 0, 2, 1]) };
  expect([...(await roiAlignBackward(saved, { x: 'new' }, options).x.read())]).toEqual([4, 4, 0, 0]);
  const none = { dy: device.zeros([0, 1, 1, 1]), rois: boxes() };
  expect([...(await roiAlignBackward(none, { x: { write: square(NaN) } }, options).x.read())]).toEqual([
    0, 0, 0, 0,
  ]);
});
