import { describeOnDawn, WITHOUT_WINOGRAD } from './conformance.js';

describeOnDawn({
  name: 'webgpu',
  runs: 0.01,
  only: WITHOUT_WINOGRAD,
  variant: { dtype: 'float32', layout: 'NHWC' },
});

describeOnDawn({
  name: 'webgpu in float16',
  only: /^edge cases/,
  variant: { dtype: 'float16', layout: 'NCHW' },
});
