/** The checks use no test runner and no Node API, so that a browser can run them too. */
import golden from '../../fixtures/golden.json' with { type: 'json' };
import { CONVOLUTION_EDGES } from '../cases/convolution-edges.js';
import { DEFORMABLE_EDGES } from '../cases/deformable-edges.js';
import { EMPTY_EDGES } from '../cases/empty-edges.js';
import type { StatedCase } from '../cases/literal.js';
import { ROI_EDGES } from '../cases/roi-edges.js';
import type { Check } from './check.js';
import { DERIVATIVE_CHECKS } from './derivatives.js';
import { HOSTILE_CHECKS } from './hostile.js';
import { IMAGE_DATA_CHECKS } from './image-data.js';
import { ISOLATION_CHECKS } from './isolation.js';
import { PROPERTY_CHECKS } from './properties.js';
import { QUEUE_CHECKS } from './queue.js';
import { statedCheck } from './stated.js';

export { applies, type Check, type Sampling } from './check.js';
export { repeatabilityChecks } from './repeatability.js';

/** What every backend must pass, by section. */
export const CHECKS: Readonly<Record<string, readonly Check[]>> = {
  'golden values': (golden.cases as unknown as StatedCase[]).map(statedCheck),
  'edge cases': [...CONVOLUTION_EDGES, ...DEFORMABLE_EDGES, ...ROI_EDGES, ...EMPTY_EDGES].map(statedCheck),
  'queue and memory': QUEUE_CHECKS,
  'against the reference': PROPERTY_CHECKS,
  derivatives: DERIVATIVE_CHECKS,
  'NaN stays in its image': ISOLATION_CHECKS,
  'values of real images': IMAGE_DATA_CHECKS,
  'hostile shapes and values': HOSTILE_CHECKS,
};
