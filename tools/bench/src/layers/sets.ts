import { align, conv, deformable, type Layer, pool, shift, transposed } from './layer.js';

/** The common layers of real networks, each as its network defines it. */
const STANDARD: readonly Layer[] = [
  conv('resnet-stem-7x7', [1, 3, 224, 224], [64, 3, 7, 7], { stride: 2, padding: 3, isFirst: true }),
  conv('resnet-3x3-56', [1, 64, 56, 56], [64, 64, 3, 3], { padding: 1 }),
  conv('resnet-3x3-14', [1, 256, 14, 14], [256, 256, 3, 3], { padding: 1 }),
  conv('resnet-3x3-7', [1, 512, 7, 7], [512, 512, 3, 3], { padding: 1 }),
  conv('resnet-3x3-stride2', [1, 128, 56, 56], [128, 128, 3, 3], { stride: 2, padding: 1 }),
  conv('resnet-3x3-batch8', [8, 128, 28, 28], [128, 128, 3, 3], { padding: 1 }),
  conv('resnet-1x1-56', [1, 256, 56, 56], [64, 256, 1, 1]),
  conv('resnet-1x1-14', [1, 1024, 14, 14], [256, 1024, 1, 1]),
  conv('deeplab-dilated', [1, 256, 33, 33], [256, 256, 3, 3], { padding: 2, dilation: 2 }),
  conv('resnext-grouped', [1, 128, 56, 56], [128, 4, 3, 3], { padding: 1, groups: 32 }),
  conv('mobilenet-depthwise', [1, 144, 56, 56], [144, 1, 3, 3], { padding: 1, groups: 144 }),
  conv('convnext-depthwise-7x7', [1, 96, 56, 56], [96, 1, 7, 7], { padding: 3, groups: 96, hasBias: true }),
  transposed('unet-up-2x2', [1, 256, 64, 64], [256, 128, 2, 2], { stride: 2, hasBias: true }),
  transposed('centernet-up-4x4', [1, 256, 32, 32], [256, 128, 4, 4], { stride: 2, padding: 1 }),
  transposed('dcgan-up-batch16', [16, 256, 8, 8], [256, 128, 4, 4], { stride: 2, padding: 1 }),
  transposed('dla-depthwise-up', [1, 64, 64, 64], [64, 1, 4, 4], { stride: 2, padding: 1, groups: 64 }),
  deformable('dcn-resnet-c4', [1, 256, 50, 76], [256, 256, 3, 3], { padding: 1 }),
  deformable('centernet-dcn', [1, 64, 128, 128], [64, 64, 3, 3], { padding: 1, hasBias: true }),
  deformable('basicvsr-align', [1, 128, 64, 112], [64, 128, 3, 3], {
    padding: 1,
    deformableGroups: 16,
    hasBias: true,
  }),
  deformable('birefnet-aspp-7x7', [1, 64, 64, 64], [256, 64, 7, 7], { padding: 3 }),
  pool('faster-rcnn-vgg', [1, 512, 38, 50], 300, { outputSize: 7, spatialScale: 0.0625 }),
  pool('faster-rcnn-fpn-pool', [2, 256, 100, 136], 512, { outputSize: 7, spatialScale: 0.125 }),
  align('mask-rcnn-box', [1, 256, 100, 136], 512, { outputSize: 7, spatialScale: 0.125, samplingRatio: 2 }),
  align('mask-rcnn-mask', [1, 256, 100, 136], 100, { outputSize: 14, spatialScale: 0.125, samplingRatio: 2 }),
  shift('tsm-resnet-56', [8, 256, 56, 56], { segments: 8, shiftRatio: 0.125 }),
  shift('tsm-resnet-14', [16, 1024, 14, 14], { segments: 8, shiftRatio: 0.125 }),
];

/** The awkward shapes of real networks, which show a kernel's cliffs. */
const VARIED: readonly Layer[] = [
  conv('vgg-rgb-3x3', [1, 3, 224, 224], [64, 3, 3, 3], { padding: 1, hasBias: true, isFirst: true }),
  conv('mobilenet-stem', [1, 3, 224, 224], [32, 3, 3, 3], { stride: 2, padding: 1, isFirst: true }),
  conv('esrgan-to-rgb', [1, 64, 128, 128], [3, 64, 3, 3], { padding: 1, hasBias: true }),
  conv('dcn-offsets-27', [1, 256, 50, 76], [27, 256, 3, 3], { padding: 1, hasBias: true }),
  conv('inception-odd-73', [1, 80, 73, 73], [192, 80, 3, 3]),
  conv('inception-1x7', [1, 128, 17, 17], [128, 128, 1, 7], { padding: [0, 3] }),
  conv('efficientnet-3x3-24', [1, 24, 112, 112], [24, 24, 3, 3], { padding: 1 }),
  conv('mobilenet-expand-24', [1, 24, 56, 56], [144, 24, 1, 1]),
  conv('mobilenet-project-80', [1, 480, 14, 14], [80, 480, 1, 1]),
  conv('yolo-3x3-80', [1, 80, 40, 40], [80, 80, 3, 3], { padding: 1 }),
  conv('depthwise-5x5-stride2', [1, 144, 56, 56], [144, 1, 5, 5], { stride: 2, padding: 2, groups: 144 }),
  conv('vit-patch-16', [1, 3, 224, 224], [768, 3, 16, 16], { stride: 16, hasBias: true, isFirst: true }),
  conv('convnext-patch-4', [1, 3, 224, 224], [96, 3, 4, 4], { stride: 4, hasBias: true, isFirst: true }),
  conv('aspp-dilation-12', [1, 320, 33, 33], [256, 320, 3, 3], { padding: 12, dilation: 12 }),
  conv('resnet-1x1-stride2', [1, 256, 56, 56], [512, 256, 1, 1], { stride: 2 }),
  conv('rewritten-weight', [1, 2048, 1, 1], [1000, 2048, 1, 1], { hasBias: true, weights: 'rewritten' }),
  conv('denormal-weight', [1, 128, 28, 28], [128, 128, 1, 1], { weights: 'denormal' }),
  transposed('istft-to-one', [1, 514, 1, 1000], [514, 1, 1, 512], { stride: [1, 128] }),
  transposed('cyclegan-up-3x3', [1, 128, 64, 64], [128, 64, 3, 3], {
    stride: 2,
    padding: 1,
    outputPadding: 1,
    hasBias: true,
  }),
  transposed('dcgan-to-rgb', [16, 64, 32, 32], [64, 3, 4, 4], { stride: 2, padding: 1 }),
  deformable('birefnet-aspp-1x1', [1, 64, 64, 64], [256, 64, 1, 1]),
  deformable('dcn-odd-stride2', [1, 80, 51, 77], [80, 80, 3, 3], { stride: 2, padding: 1 }),
  pool('pool-few-boxes', [1, 512, 38, 50], 8, { outputSize: 7, spatialScale: 0.0625 }),
  align('align-adaptive', [1, 256, 50, 68], 256, { outputSize: 7, spatialScale: 0.0625, samplingRatio: 0 }),
  align('align-few-boxes', [1, 256, 100, 136], 8, { outputSize: 7, spatialScale: 0.125, samplingRatio: 2 }),
  shift('tsm-mobilenet-24', [8, 24, 56, 56], { segments: 8, shiftRatio: 0.125 }),
];

export const SETS = { standard: STANDARD, varied: VARIED } as const;
export type SetName = keyof typeof SETS;

export interface SelectedLayer {
  readonly set: SetName | 'sweep';
  readonly layer: Layer;
}

export function layersOf(sets: readonly SetName[]): SelectedLayer[] {
  return sets.flatMap((set) => SETS[set].map((layer) => ({ set, layer })));
}

/** Those whose name or operator matches `filter`. */
export function matching(layers: readonly SelectedLayer[], filter: RegExp): SelectedLayer[] {
  return layers.filter(({ layer }) => filter.test(layer.name) || filter.test(layer.op));
}
