/** The recipes of docs/porting.md, against what each framework computed in fixtures/porting. */
import { type Conv2dOptions, conv2d } from '@visionops/conv2d';
import { type Conv2dTransposeOptions, conv2dTranspose } from '@visionops/conv2d-transpose';
import { createDevice, type Tensor } from '@visionops/core';
import { type DeformableConv2dOptions, deformableConv2d } from '@visionops/deformable-conv';
import { loadSafetensors } from '@visionops/io';
import { roiAlign, roiPool } from '@visionops/roi-pooling';
import { describe, expect, test } from 'vitest';
import { expectClose, fixture } from './support.js';

const device = await createDevice();
const recorded = (name: string) =>
  loadSafetensors(device, fixture(`porting/${name}.safetensors`), { dtype: 'float32' });
const { x, weight, transposed, bias, offset, mask, features, rois } = recorded('inputs');

const TALL = [2, 1] as const;
const WIDE = [1, 2] as const;
const BINS = { outputSize: [2, 3], spatialScale: 0.5 } as const;
const sides = (top: number, bottom: number, left: number, right: number) => ({ top, bottom, left, right });

const grouped = (options: Conv2dOptions<'float32'>) => () => conv2d(x, weight, { groups: 2, ...options });
const transpose = (options: Conv2dTransposeOptions<'float32'>) => () =>
  conv2dTranspose(x, transposed, { stride: TALL, ...options });
const deformable = (options: DeformableConv2dOptions<'float32'>) => () =>
  deformableConv2d(x, offset, weight, { stride: TALL, padding: [1, 0], groups: 2, ...options });
const pooled = () => roiPool(features, rois, BINS);
const aligned = () => roiAlign(features, rois, BINS);
const unaligned = () => roiAlign(features, rois, { ...BINS, aligned: false });

const image = x.reshape([1, 6, 5, 4]);
const filter = weight.reshape([3, 2, 4, 3]);
const bright = device.tensor(
  (await x.read()).map((value) => value * 8),
  image.shape,
);
const TFJS = { layout: 'NHWC', weightLayout: 'HWIO' } as const;
const upsample = (options: Conv2dTransposeOptions<'float32'>) => () =>
  conv2dTranspose(image, transposed.reshape([3, 4, 1, 4]), {
    layout: 'NHWC',
    weightLayout: 'HWOI',
    stride: 2,
    ...options,
  });

const RECIPES: Record<string, Record<string, () => Tensor>> = {
  pytorch: {
    conv: grouped({ bias, stride: TALL, padding: WIDE, dilation: WIDE }),
    same: grouped({ padding: 'same' }),
    'F.pad': grouped({ stride: 2, padding: { left: 0, right: 1, top: 2, bottom: 3 } }),
    transpose: transpose({ padding: WIDE, outputPadding: [1, 0], groups: 2 }),
    deformable: deformable({ bias, mask }),
    roi_pool: pooled,
    roi_align: unaligned,
    aligned: () => roiAlign(features, rois, { ...BINS, samplingRatio: 2 }),
  },
  onnx: {
    pads: grouped({ bias, stride: TALL, dilation: WIDE, padding: { top: 0, left: 1, bottom: 2, right: 3 } }),
    SAME_UPPER: grouped({ stride: TALL, padding: 'same' }),
    SAME_LOWER: grouped({ stride: TALL, padding: 'same-lower' }),
    transpose: transpose({ padding: sides(0, 2, 1, 3), outputPadding: [1, 0], groups: 2 }),
    'transpose SAME_UPPER': transpose({ padding: 'same' }),
    'transpose SAME_LOWER': transpose({ padding: 'same-lower' }),
    'transpose SAME, long stride': transpose({ stride: [5, 1], padding: sides(0, 0, 1, 2) }),
    output_shape: transpose({ padding: sides(2, 1, 1, 0) }),
    DeformConv: deformable({ bias, mask }),
    MaxRoiPool: pooled,
    RoiAlign: aligned,
    output_half_pixel: unaligned,
    'RoiAlign 10': unaligned,
  },
  tfjs: {
    same: () => conv2d(image, filter, { ...TFJS, stride: TALL, padding: 'same' }),
    pads: () => conv2d(image, filter, { ...TFJS, dilation: WIDE, padding: sides(0, 1, 2, 3) }),
    depthwise: () => conv2d(image, filter.reshape([3, 2, 1, 12]), { ...TFJS, stride: 2, groups: 4 }),
    transpose: upsample({ padding: 'same', outputSize: [11, 10] }),
    'transpose valid': upsample({ padding: 'valid', outputSize: [14, 12] }),
    NCHW: () => conv2d(x, filter, { weightLayout: 'HWIO', padding: 'same' }),
    relu6: () => conv2d(bright, filter, { ...TFJS, activation: { clamp: [0, 6] } }),
    leakyrelu: () => conv2d(image, filter, { ...TFJS, activation: { leakyRelu: 0.2 } }),
  },
};

describe.each(Object.entries(RECIPES))('%s', (framework, recipes) => {
  const results = recorded(framework);

  test('every recorded case has a recipe', () => {
    expect(Object.keys(recipes).sort()).toEqual(Object.keys(results).sort());
  });

  test.each(Object.entries(recipes))('%s', (name, run) => expectClose(run(), results[name], 1e-5));
});
