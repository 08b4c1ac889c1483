import { createDevice } from '@visionops/core';
import { describeConformance } from '../src/index.js';

// The section left out would compare the reference with itself.
describeConformance({
  name: 'reference',
  open: () => createDevice(),
  runs: 0.1,
  only: /^(?!against the reference)/,
});
