/** The PyTorch blocks of fixtures/blocks/export.py, ported. Each takes x and its weights by PyTorch's names. */
import { conv2d } from '@visionops/conv2d';
import { conv2dTranspose } from '@visionops/conv2d-transpose';
import type { Tensor } from '@visionops/core';
import { deformableConv2d } from '@visionops/deformable-conv';
import { tensorNamed } from '@visionops/io';
import { roiAlign, roiPool } from '@visionops/roi-pooling';
import { temporalShift } from '@visionops/temporal-shift';

type Floats = Tensor<'float32'>;
export type Named = Record<string, Floats>;

/** A layer's weight, and `options` with its bias. */
function layer<const Options>(all: Named, name: string, options?: Options) {
  return [
    tensorNamed(all, `${name}.weight`),
    { ...options, bias: tensorNamed(all, `${name}.bias`) },
  ] as const;
}

/** A fully connected layer is a 1x1 convolution of a 1x1 image. */
function linear(x: Floats, all: Named, name: string, activation?: 'relu'): Floats {
  const [weight, options] = layer(all, name, { activation });
  const y = conv2d(x.reshape([x.shape[0], -1, 1, 1]), weight.reshape([...weight.shape, 1, 1]), options);
  return y.reshape([x.shape[0], -1]);
}

const activation = 'relu';

export const BLOCKS: Record<string, (all: Named, rois: Floats) => Floats> = {
  dcn(all) {
    const window = { stride: 2, padding: 1 };
    const offset = conv2d(all.x, ...layer(all, 'offset', window));
    const mask = conv2d(all.x, ...layer(all, 'mask', { ...window, activation: 'sigmoid' }));
    return deformableConv2d(all.x, offset, ...layer(all, 'conv', { ...window, mask, activation }));
  },
  tsm(all) {
    const shifted = temporalShift(all.x, { segments: 4, foldDiv: 8, order: 'future-first' });
    const narrow = conv2d(shifted, ...layer(all, 'conv1', { activation }));
    const mixed = conv2d(narrow, ...layer(all, 'conv2', { padding: 1, activation }));
    return conv2d(mixed, ...layer(all, 'conv3', { residual: all.x, activation }));
  },
  'box-head'(all, rois) {
    const features = conv2d(all.x, ...layer(all, 'neck', { padding: 1 }));
    const pooled = roiPool(features, rois, { outputSize: 3, spatialScale: 0.25 });
    return linear(linear(pooled, all, 'fc', activation), all, 'score');
  },
  'mask-head'(all, rois) {
    const aligned = roiAlign(all.x, rois, {
      outputSize: 4,
      spatialScale: 0.25,
      samplingRatio: 2,
      aligned: false,
    });
    const hidden = conv2d(aligned, ...layer(all, 'conv', { padding: 1, activation }));
    const large = conv2dTranspose(hidden, ...layer(all, 'up', { stride: 2, activation }));
    return conv2d(large, ...layer(all, 'logits', { activation: 'sigmoid' }));
  },
};
