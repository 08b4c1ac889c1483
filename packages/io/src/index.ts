export type { ImageRegion } from '@visionops/core/plugin';
export { type BatchNorm, type FoldBatchNormOptions, foldBatchNorm } from './batch-norm.js';
export type { LoadOptions } from './elements.js';
export type { Bytes } from './file.js';
export { fromOnnx, fromTfjs, type OnnxTensor, type TfjsTensor, toOnnx, toTfjs } from './libraries.js';
export { tensorNamed } from './names.js';
export { loadNpy, saveNpy } from './npy.js';
export { loadNpz } from './npz.js';
export type { BrowserImage } from './pixels/browser.js';
export type { PixelFormat } from './pixels/formats.js';
export { fromPixels } from './pixels/from-pixels.js';
export { type PixelMapping, pixelMapping } from './pixels/mapping.js';
export type { FromPixelsOptions, PixelOptions } from './pixels/options.js';
export type { Pixels } from './pixels/sources.js';
export { toPixels } from './pixels/to-pixels.js';
export {
  inspectSafetensors,
  loadSafetensors,
  type SafetensorsInfo,
  type SaveSafetensorsOptions,
  saveSafetensors,
} from './safetensors.js';
export type { LoadSafetensorsOptions } from './selection.js';
export { loadShardedSafetensors } from './shards.js';
