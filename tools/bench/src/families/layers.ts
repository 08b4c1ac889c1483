/** The layers between the convolutions, at the sizes that real networks give them for one image. */
import type { Shape } from '@visionops/core/operator';
import type { HostTensor } from '../host-tensor.js';
import type { Random } from '../layers/inputs.js';
import { classesOf, clusteredBoxes, flowGrid, positive } from './inputs.js';
import type { Op, OptionsOf } from './operators.js';

/** A shape for values from -1 to 1, or a maker of others. */
type Input = Shape | ((random: Random) => HostTensor);

interface Described {
  readonly name: string;
  readonly op: Op;
  readonly inputs: Readonly<Record<string, Input>>;
  /** An `axis` among these counts in NCHW. */
  readonly options: object;
  /** Whether its tensors are images, which are run in both layouts. */
  readonly hasLayout: boolean;
}

export interface FamilyLayer extends Described {
  readonly family: string;
}

function maker(hasLayout: boolean) {
  return <O extends Op>(
    name: string,
    op: O,
    inputs: Described['inputs'],
    options: OptionsOf<O>,
  ): Described => ({ name, op, inputs, options, hasLayout });
}

const image = maker(true);
const plain = maker(false);
const affine = (channels: number): Described['inputs'] => ({ weight: [channels], bias: [channels] });
const dense = (from: number, to: number): Described['inputs'] => ({ weight: [to, from], bias: [to] });
const detections = (count: number): Described['inputs'] => ({
  x: clusteredBoxes(count),
  scores: positive([count]),
});

const FAMILIES: Readonly<Record<string, readonly Described[]>> = {
  elementwise: [
    plain('resnet50-residual', 'add', { x: [1, 256, 56, 56], other: [1, 256, 56, 56] }, {}),
    plain('resnet50-stem-relu', 'relu', { x: [1, 64, 112, 112] }, {}),
    plain('yolox-s-silu', 'silu', { x: [1, 64, 160, 160] }, {}),
    plain('convnext-gelu', 'gelu', { x: [1, 56, 56, 384] }, {}),
    plain('mobilenet-v3-hardswish', 'hardSwish', { x: [1, 16, 112, 112] }, {}),
    image('efficientnet-excite', 'mul', { x: [1, 144, 56, 56], other: [1, 144, 1, 1] }, {}),
  ],
  pooling: [
    image('resnet-stem-max', 'maxPool2d', { x: [1, 64, 112, 112] }, { kernelSize: 3, stride: 2, padding: 1 }),
    image('yolov5s-sppf-max', 'maxPool2d', { x: [1, 256, 20, 20] }, { kernelSize: 5, stride: 1, padding: 2 }),
    image(
      'densenet-transition',
      'avgPool2d',
      { x: [1, 128, 56, 56] },
      { kernelSize: 2, stride: 2, padding: 0 },
    ),
    image(
      'inception-v3-branch',
      'avgPool2d',
      { x: [1, 288, 35, 35] },
      { kernelSize: 3, stride: 1, padding: 1 },
    ),
    image('resnet50-global', 'globalAvgPool2d', { x: [1, 2048, 7, 7] }, {}),
  ],
  resample: [
    image('yolov5s-neck-nearest', 'resize', { x: [1, 128, 40, 40] }, { size: [80, 80], mode: 'nearest' }),
    image('deeplab-logits', 'resize', { x: [1, 21, 33, 33] }, { size: [264, 264], mode: 'bilinear' }),
    image(
      'unet-up',
      'resize',
      { x: [1, 256, 32, 32] },
      { size: [64, 64], mode: 'bilinear', alignCorners: true },
    ),
    image(
      'imagenet-antialias',
      'resize',
      { x: [1, 3, 480, 640] },
      { size: [256, 341], mode: 'bilinear', antialias: true },
    ),
    image(
      'rife-warp',
      'gridSample',
      { x: [1, 3, 256, 448], grid: flowGrid(256, 448) },
      { paddingMode: 'border' },
    ),
    image(
      'basicvsr-warp',
      'gridSample',
      { x: [1, 64, 64, 112], grid: flowGrid(64, 112) },
      { paddingMode: 'zeros' },
    ),
  ],
  matmul: [
    plain('vit-b-qkv', 'linear', { x: [1, 197, 768], ...dense(768, 2304) }, {}),
    plain('vit-b-scores', 'matmul', { x: [12, 197, 64], other: [12, 64, 197] }, {}),
    plain('vit-b-values', 'matmul', { x: [12, 197, 197], other: [12, 197, 64] }, {}),
    plain('convnext-expand', 'linear', { x: [1, 56, 56, 96], ...dense(96, 384) }, {}),
    plain('rcnn-fc7', 'linear', { x: [1000, 1024], ...dense(1024, 1024) }, {}),
    plain('resnet50-classifier', 'linear', { x: [1, 2048], ...dense(2048, 1000) }, {}),
  ],
  normalization: [
    image(
      'densenet-batchnorm',
      'batchNorm',
      { x: [1, 256, 56, 56], mean: [256], variance: positive([256]), ...affine(256) },
      {},
    ),
    image('fcos-head', 'groupNorm', { x: [1, 256, 50, 68], ...affine(256) }, { groups: 32 }),
    image('style-transfer', 'instanceNorm', { x: [1, 128, 64, 64], ...affine(128) }, {}),
    plain('vit-b-layernorm', 'layerNorm', { x: [1, 197, 768], ...affine(768) }, {}),
    plain('convnext-layernorm', 'layerNorm', { x: [1, 56, 56, 96], ...affine(96) }, {}),
    plain('vit-b-attention', 'softmax', { x: [12, 197, 197] }, {}),
  ],
  reduce: [
    image('efficientnet-squeeze', 'mean', { x: [1, 144, 56, 56] }, { axis: [2, 3] }),
    image('cbam-spatial', 'amax', { x: [1, 256, 56, 56] }, { axis: [1] }),
    image('superpoint-descriptors', 'norm', { x: [1, 256, 60, 80] }, { axis: [1] }),
    image('deeplab-labels', 'argmax', { x: [1, 21, 264, 264] }, { axis: 1 }),
    plain('rcnn-proposals', 'topk', { x: [1, 163_200] }, { k: 1000 }),
  ],
  rearrange: [
    image('yolov5s-neck-concat', 'concat', { x: [1, 128, 80, 80], other: [1, 128, 80, 80] }, { axis: 1 }),
    image('yolox-focus', 'subsample', { x: [1, 3, 640, 640] }, { axis: [2, 3], step: 2 }),
    image('cyclegan-reflection', 'reflectionPad', { x: [1, 256, 64, 64] }, { axis: [2, 3], size: 1 }),
    image('edsr-upsample', 'pixelShuffle', { x: [1, 256, 64, 64] }, { upscaleFactor: 2 }),
    plain('vit-b-heads', 'transpose', { x: [1, 197, 12, 64] }, { axes: [0, 2, 1, 3] }),
    plain('convnext-permute', 'transpose', { x: [1, 96, 56, 56] }, { axes: [0, 2, 3, 1] }),
  ],
  nms: [
    plain('yunet-faces', 'nms', detections(300), { iouThreshold: 0.3 }),
    plain('yolov5-candidates', 'nms', detections(2000), { iouThreshold: 0.45 }),
    plain(
      'rcnn-levels',
      'batchedNms',
      { ...detections(4600), classes: classesOf(4600, 5) },
      { iouThreshold: 0.7 },
    ),
    plain(
      'rcnn-classes',
      'batchedNms',
      { ...detections(1000), classes: classesOf(1000, 80) },
      { iouThreshold: 0.5 },
    ),
  ],
};

/** The layers whose family, operator or name matches. */
export function selectFamilyLayers(filter: RegExp): FamilyLayer[] {
  return Object.entries(FAMILIES)
    .flatMap(([family, layers]) => layers.map((layer) => ({ ...layer, family })))
    .filter(({ family, op, name }) => [family, op, name].some((word) => filter.test(word)));
}
