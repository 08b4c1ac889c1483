import { createDevice } from '@visionops/core';
import { webgpu } from '@visionops/webgpu/runtime';
import { describeConformance } from '../../../tools/conformance/src/index.js';
import { describeOnDawn, WITHOUT_WINOGRAD } from './conformance.js';

describeOnDawn({
  name: 'webgpu',
  runs: 0.01,
  only: WITHOUT_WINOGRAD,
  variant: { dtype: 'float32', layout: 'NHWC' },
});

describeOnDawn({ name: 'webgpu', suite: 'layers', runs: 0.05, only: /^(?!layers' golden values)/ });

describeConformance({ name: 'the bare runtime', suite: 'no-layers', open: () => createDevice(webgpu()) });
