import { conv2d, conv2dBackward } from '@visionops/conv2d';
import { conv2dTranspose, conv2dTransposeBackward } from '@visionops/conv2d-transpose';
import { createDevice, type Device, type Tensor } from '@visionops/core';
import { deformableConv2d, deformableConv2dBackward } from '@visionops/deformable-conv';
import { roiAlign, roiAlignBackward, roiPoolBackward, roiPoolWithArgmax } from '@visionops/roi-pooling';
import { temporalShift, temporalShiftBackward, temporalShiftStep } from '@visionops/temporal-shift';
import { openBackend } from '../dist/backend.js';

export function guardedBackend(memoryLimit = 1 << 28) {
  return openBackend({ instructionSet: '', threads: 2, memoryLimit, guarded: true });
}

export function deviceOn(backend: ReturnType<typeof openBackend>) {
  return createDevice({ abi: 1, name: 'cpu-native', start: () => backend });
}

export function ramp(device: Device, ...shape: number[]) {
  return device.tensor(
    Float32Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) => Math.sin(i)),
    shape,
  );
}

const ALL = { x: 'new', weight: 'new', bias: 'new' } as const;
const boxes = (device: Device) => device.tensor([0, 1, 1, 6, 7, 1, 0, 2, 9, 5], [2, 5]);

/** Each operator forward and backward, at sizes that use scratch memory and packed weights. */
export const CALLS: Record<string, (device: Device) => Tensor[]> = {
  conv2d(device) {
    const [x, weight] = [ramp(device, 2, 32, 12, 12), ramp(device, 32, 32, 3, 3)];
    const options = { padding: 1, activation: 'relu' } as const;
    const y = conv2d(x, weight, options);
    return [y, ...Object.values(conv2dBackward({ dy: y, x, weight, y }, ALL, options))];
  },
  conv2dTranspose(device) {
    const [x, weight, options] = [
      ramp(device, 2, 8, 5, 5),
      ramp(device, 8, 2, 3, 3),
      { stride: 2, groups: 4 },
    ];
    const y = conv2dTranspose(x, weight, options);
    return [y, ...Object.values(conv2dTransposeBackward({ dy: y, x, weight }, ALL, options))];
  },
  deformableConv2d(device) {
    const [x, offset, weight] = [
      ramp(device, 2, 4, 6, 6),
      ramp(device, 2, 36, 4, 4),
      ramp(device, 6, 4, 3, 3),
    ];
    const options = { mask: ramp(device, 2, 18, 4, 4) };
    const y = deformableConv2d(x, offset, weight, options);
    const want = { ...ALL, offset: 'new', mask: 'new' } as const;
    return [y, ...Object.values(deformableConv2dBackward({ dy: y, x, offset, weight }, want, options))];
  },
  roiPool(device) {
    const [x, rois] = [ramp(device, 2, 5, 8, 8), boxes(device)];
    const { y, argmax } = roiPoolWithArgmax(x, rois, { outputSize: 3 });
    return [
      y,
      roiPoolBackward({ dy: y, rois, argmax }, { x: 'new' }, { outputSize: 3, inputShape: x.shape }).x,
    ];
  },
  roiAlign(device) {
    const [x, rois] = [ramp(device, 2, 5, 8, 8), boxes(device)];
    const y = roiAlign(x, rois, { outputSize: 3 });
    return [y, roiAlignBackward({ dy: y, rois }, { x: 'new' }, { outputSize: 3, inputShape: x.shape }).x];
  },
  temporalShift(device) {
    const y = temporalShift(ramp(device, 4, 8, 3, 3), { segments: 2 });
    const step = temporalShiftStep(y, ramp(device, 4, 2, 3, 3));
    return [step.y, step.cache, temporalShiftBackward({ dy: y }, { x: 'new' }, { segments: 2 }).x];
  },
};

/** Why the binary lacks an instruction set, if it does. In CI it has them all. */
export async function whyNotBuilt(instructionSet: string): Promise<string | undefined> {
  try {
    await openBackend({ instructionSet, threads: 1, memoryLimit: 0, guarded: false }).close();
  } catch (error) {
    if (process.env.CI === 'true') throw error;
    return (error as Error).message;
  }
}
