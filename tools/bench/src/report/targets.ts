import type { DType } from '@visionops/core';
import type { Pass } from '../contenders/contender.js';
import type { Op } from '../layers/layer.js';
import type { BackendName } from '../settings.js';

/** The fastest peer's time over ours, on the standard set. */
export type Targets = Partial<
  Record<Op, Record<Pass, readonly [geometricMean: number, worstLayer?: number]>>
>;

/** With 2 threads. */
const CPU: Targets = {
  conv2d: { forward: [1.3, 0.9], backward: [1.2, 0.8] },
  conv2dTranspose: { forward: [1.2, 0.9], backward: [1.1, 0.8] },
  deformableConv2d: { forward: [2.5, 2], backward: [25, 15] },
  roiPool: { forward: [25, 20], backward: [4, 3] },
  roiAlign: { forward: [10, 8], backward: [30, 20] },
  temporalShift: { forward: [0.95, 0.9], backward: [0.95, 0.9] },
};

const either = (mean: number): Record<Pass, [number]> => ({ forward: [mean], backward: [mean] });

/** Those of cuda are for an H100. There, the shift's target is 85% of the peak. */
export const TARGETS: Partial<Record<BackendName, Partial<Record<DType, Targets>>>> = {
  'cpu-native': { float32: CPU },
  cuda: {
    float32: {
      conv2d: either(0.8),
      conv2dTranspose: either(0.8),
      deformableConv2d: either(2),
      roiPool: either(1.5),
      roiAlign: either(1.5),
    },
    float16: { conv2d: either(0.5), conv2dTranspose: either(0.5) },
  },
};

/** A deformable layer's time over that of conv2d with the same shape, on WebGPU. */
export const SAMPLING_TARGET: number = 2;

export const SCALING_TARGETS = {
  enqueueMicroseconds: 10,
  twoThreadSpeedup: 1.7,
  float16Slowdown: 1.3,
  float64Slowdown: 2.5,
  deformableScratchBytes: 64 * 2 ** 20,
} as const;
