import { createDevice } from '@visionops/core';
import { webgpu } from '@visionops/webgpu';
import { describeConformance } from '../src/index.js';

// The whole suite runs in backends/webgpu, on a plain device. This one differs in storing float16 with `shader-f16`.
describeConformance({
  name: 'webgpu',
  open: () => createDevice(webgpu()),
  only32Bits: true,
  variant: { dtype: 'float16', layout: 'NCHW' },
  only: /^golden values/,
});
