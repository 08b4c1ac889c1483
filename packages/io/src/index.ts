export { type BatchNorm, type FoldBatchNormOptions, foldBatchNorm } from './batch-norm.js';
export type { LoadOptions } from './elements.js';
export type { Bytes } from './file.js';
export { fromOnnx, fromTfjs, type OnnxTensor, type TfjsTensor, toOnnx, toTfjs } from './libraries.js';
export { tensorNamed } from './names.js';
export { loadNpy, saveNpy } from './npy.js';
export {
  type FromPixelsOptions,
  fromPixels,
  type PixelOptions,
  type Pixels,
  toPixels,
} from './pixels.js';
export type { PixelFormat } from './planes.js';
export {
  inspectSafetensors,
  type LoadSafetensorsOptions,
  loadSafetensors,
  type SafetensorsInfo,
  type SaveSafetensorsOptions,
  saveSafetensors,
} from './safetensors.js';
