import { describeOnDawn, WITHOUT_WINOGRAD } from './conformance.js';

describeOnDawn({
  name: 'webgpu',
  runs: 0.01,
  only: WITHOUT_WINOGRAD,
  variant: { dtype: 'float32', layout: 'NHWC' },
});

describeOnDawn({ name: 'webgpu', suite: 'layers', runs: 0.05, only: /^(?!layers' golden values: .*drawn)/ });
