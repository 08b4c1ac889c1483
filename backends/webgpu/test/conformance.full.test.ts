import { describeOnDawn, WITHOUT_WINOGRAD } from './conformance.js';

describeOnDawn({
  name: 'webgpu',
  runs: 0.01,
  only: WITHOUT_WINOGRAD,
  variant: { dtype: 'float32', layout: 'NHWC' },
});
