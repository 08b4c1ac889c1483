import { createDevice } from '@visionops/core';
import { webgpu } from '@visionops/webgpu';
import { afterEach, describe, expect } from 'vitest';
import { describeConformance, type Target } from '../../../tools/conformance/src/index.js';
import { boundsCheckedGpu } from './bounds.js';
import { unavailable } from './support.js';

/** All checks but those of the families that are there for Winograd tiles, which this backend has not. */
export const WITHOUT_WINOGRAD = /^(?!.*(, wide|and wide|to \dx\d, float\d+)$)/;

/** The suite on Dawn, where a check also fails if a shader leaves a buffer. */
export function describeOnDawn(target: Omit<Target, 'open'>): void {
  describe('bounds-checked', () => {
    let checked: Awaited<ReturnType<typeof boundsCheckedGpu>> | undefined;
    afterEach(async () => {
      if (checked) expect(await checked.takeOverruns(), 'accesses out of bounds').toBe(0);
    });
    async function open() {
      if (unavailable) return createDevice(webgpu());
      checked = await boundsCheckedGpu();
      return createDevice(webgpu({ device: checked.gpu }));
    }
    describeConformance({ ...target, open, only32Bits: true });
  });
}
