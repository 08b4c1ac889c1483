import type { Pass } from '../contenders/contender.js';
import type { Op } from '../layers/layer.js';

/** The fastest peer's time over ours, on the standard set in float32 with 2 threads. */
export const TARGETS: Record<Op, Record<Pass, readonly [geometricMean: number, worstLayer: number]>> = {
  conv2d: { forward: [1.3, 0.9], backward: [1.2, 0.8] },
  conv2dTranspose: { forward: [1.2, 0.9], backward: [1.1, 0.8] },
  deformableConv2d: { forward: [2.5, 2], backward: [25, 15] },
  roiPool: { forward: [25, 20], backward: [4, 3] },
  roiAlign: { forward: [10, 8], backward: [30, 20] },
  temporalShift: { forward: [0.95, 0.9], backward: [0.95, 0.9] },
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
