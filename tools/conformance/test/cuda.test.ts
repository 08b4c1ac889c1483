import { createDevice } from '@visionops/core';
import { cuda } from '@visionops/cuda';
import { describeConformance } from '../src/index.js';

// On a real card, where there is one. backends/cuda/test runs the suite on an emulated driver.
describeConformance({ name: 'cuda', open: () => createDevice(cuda()), optional: true });
