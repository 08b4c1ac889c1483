import type { BackendPlugin } from '@visionops/core';
import type { Kernel } from '@visionops/core/plugin';
import * as conv2d from './kernels/conv2d.js';
import * as conv2dBackward from './kernels/conv2d-backward.js';
import * as conv2dTranspose from './kernels/conv2d-transpose.js';
import * as conv2dTransposeBackward from './kernels/conv2d-transpose-backward.js';
import * as deformableConv from './kernels/deformable-conv.js';
import * as deformableConvBackward from './kernels/deformable-conv-backward.js';
import { layerKernels } from './kernels/layers.js';
import * as roiPooling from './kernels/roi-pooling.js';
import * as roiPoolingBackward from './kernels/roi-pooling-backward.js';
import * as temporalShift from './kernels/temporal-shift.js';
import * as temporalShiftBackward from './kernels/temporal-shift-backward.js';
import { ModelBackend } from './runtime/model-backend.js';
import { pluginWith, type WebGpuOptions } from './runtime/plugin.js';

export { fromGpuBuffer, gpuBufferOf, gpuDeviceOf } from './runtime/interop.js';
export type { WebGpuOptions };

/** The WebGPU backend, for `createDevice`, with every operator and gradient. */
export function webgpu(options?: WebGpuOptions): BackendPlugin {
  const modules: Readonly<Record<string, Kernel>>[] = [
    conv2d,
    conv2dBackward,
    conv2dTranspose,
    conv2dTransposeBackward,
    deformableConv,
    deformableConvBackward,
    roiPooling,
    roiPoolingBackward,
    temporalShift,
    temporalShiftBackward,
  ];
  const kernels: Kernel[] = [...modules.flatMap(Object.values), ...layerKernels];
  return pluginWith((device, ownsDevice) => new ModelBackend(device, ownsDevice, kernels), options);
}
