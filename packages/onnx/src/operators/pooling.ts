/** Pools over windows, whole images and boxes. */
import type { Tensor } from '@visionops/core';
import { indices } from '@visionops/core/primitives';
import { avgPool2d, type MaxPool2dOptions, maxPool2d } from '@visionops/pooling';
import { concat } from '@visionops/rearrange';
import { amax, mean } from '@visionops/reduce';
import { roiAlign, roiPool } from '@visionops/roi-pooling';
import { wideType } from '../values.js';
import { type Attributes, missing } from './attributes.js';
import { converted } from './elementwise.js';
import type { Node, Translator, Translators } from './node.js';
import {
  type Axis,
  asImage,
  autoPadOf,
  axesOf,
  IDLE_AXIS,
  likeInput,
  listOf,
  moreAxesThan,
  windowOf,
} from './window.js';

type Floats = Tensor<'float32'>;

function windowed(pool: (x: Floats, options: MaxPool2dOptions, node: Node) => Floats): Translator {
  const run = (node: Node): Tensor => {
    const axes = axesOf(node, 3);
    const kernel = node.has('kernel_shape')
      ? listOf(node, 'kernel_shape', axes.length, 1)
      : missing('kernel_shape');
    const rule = autoPadOf(node);
    const ceilMode = node.flag('ceil_mode') && !rule?.startsWith('same');
    const over = (image: Floats, pair: readonly Axis[], kernelSize: number[]): Floats =>
      pool(image, { ...windowOf(pair, rule), kernelSize, ceilMode }, node);
    const x = node.tensor(0);
    const [batch, channels, ...sizes] = x.shape;
    node.fit([
      batch,
      channels,
      ...axes.map(({ before, after, stride }, i) =>
        Math.floor((sizes[i] + before + after) / Math.max(stride, 1)),
      ),
    ]);
    if (axes.length < 3) return likeInput(node, over(asImage(x), axes, [1, ...kernel].slice(-2)));

    // A box's maximum or mean is that of its planes'.
    const [depth, ...plane] = sizes;
    const planes = over(x.reshape([batch, channels * depth, ...plane]), axes.slice(1), kernel.slice(1));
    const [, , height, width] = planes.shape;
    const y = over(
      planes.reshape([batch, channels, depth, height * width]),
      [axes[0], IDLE_AXIS],
      [kernel[0], 1],
    );
    return y.reshape([batch, channels, y.shape[2], height, width]);
  };
  return { lacks: (node) => [moreAxesThan(3, node)], run };
}

function global(reduce: typeof mean): Translator {
  return {
    run: (node) =>
      reduce(node.tensor(0), { axis: indices(node.input(0).shape.length).slice(2), keepDims: true }),
  };
}

function fitBins(node: Node, outputSize: number[]): number[] {
  node.fit([node.input(1).shape[0], node.input(0).shape[1], ...outputSize]);
  return outputSize;
}

function alignedBins(node: Node, rois: Floats, aligned: boolean): Tensor {
  return roiAlign(node.tensor(0), rois, {
    outputSize: fitBins(node, [node.int('output_height', 1), node.int('output_width', 1)]),
    spatialScale: node.float('spatial_scale', 1),
    samplingRatio: Math.max(0, node.int('sampling_ratio', 0)),
    aligned,
  });
}

function onnxRoiAlign(node: Node): Tensor {
  const { dtype, shape } = node.input(1);
  // float16 cannot hold every batch index.
  const wide = wideType(dtype);
  const rois = concat(
    [converted(node.tensor(2), wide).reshape([shape[0], 1]), converted(node.tensor(1), wide)],
    { axis: 1 },
  );
  const usual = node.opset < 16 ? 'output_half_pixel' : 'half_pixel';
  return alignedBins(
    node,
    rois,
    node.choice('coordinate_transformation_mode', usual, { half_pixel: true, output_half_pixel: false }),
  );
}

function lacksMax(node: Attributes): (string | false)[] {
  const mode = node.string('mode', 'avg');
  return [mode.toLowerCase() !== 'avg' && `mode ${mode}`];
}

const MMCV_ROI_ALIGN: Translator = {
  inputs: 2,
  lacks: lacksMax,
  run: (node) => alignedBins(node, node.tensor(1), node.flag('aligned', true)),
};

export const POOLING: Translators = {
  AveragePool: windowed((x, options, node) =>
    avgPool2d(x, { ...options, countIncludePad: node.flag('count_include_pad') }),
  ),
  MaxPool: windowed((x, options) => maxPool2d(x, options)),
  GlobalAveragePool: global(mean),
  GlobalMaxPool: global(amax),
  MaxRoiPool: {
    inputs: 2,
    run: (node) =>
      roiPool(node.tensor(0), node.tensor(1), {
        outputSize: fitBins(node, node.ints('pooled_shape') ?? missing('pooled_shape')),
        spatialScale: node.float('spatial_scale', 1),
      }),
  },
  RoiAlign: { inputs: 3, lacks: lacksMax, run: onnxRoiAlign },
  'mmcv::MMCVRoiAlign': MMCV_ROI_ALIGN,
  'mmdeploy::MMCVRoiAlign': MMCV_ROI_ALIGN,
};
