import { describeOnDawn } from './conformance.js';

describeOnDawn({
  name: 'webgpu',
  runs: 0.01,
  // The wide families are there for Winograd tiles, which this backend has not.
  only: /^(?!.*(, wide|and wide|to \dx\d, float\d+)$)/,
  variant: { dtype: 'float32', layout: 'NHWC' },
});
