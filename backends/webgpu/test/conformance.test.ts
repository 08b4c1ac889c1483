import { createDevice } from '@visionops/core';
import { webgpu } from '@visionops/webgpu';
import { describeConformance } from '../../../tools/conformance/src/index.js';
import { plainGpuDevice, unavailable } from './support.js';

describeConformance({
  name: 'webgpu with default limits and no shader-f16',
  open: async () => createDevice(unavailable ? webgpu() : webgpu({ device: await plainGpuDevice() })),
  only32Bits: true,
  runs: 0.01,
  // The wide families are there for Winograd tiles, which this backend has not.
  only: /^(?!.*(, wide|and wide|to \dx\d, float\d+)$)/,
  variant: { dtype: 'float16', layout: 'NHWC' },
});
