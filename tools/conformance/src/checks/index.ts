/** The checks use no test runner and no Node API, so that a browser can run them too. */
import type { Check } from './check.js';
import { DERIVATIVE_CHECKS } from './derivatives.js';
import { ISOLATION_CHECKS } from './isolation.js';
import { PROPERTY_CHECKS } from './properties.js';

export type { Check, Sampling } from './check.js';
export { repeatabilityChecks } from './repeatability.js';

/** What every backend must pass, by section. */
export const CHECKS: Readonly<Record<string, readonly Check[]>> = {
  'against the reference': PROPERTY_CHECKS,
  derivatives: DERIVATIVE_CHECKS,
  'NaN stays in its image': ISOLATION_CHECKS,
};
