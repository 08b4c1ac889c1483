import type { Device } from '@visionops/core';
import { CHECKS, type Check, repeatabilityChecks } from './checks/index.js';
import { LAYER_CHECKS, layerRepeatabilityChecks, NO_KERNEL_CHECKS } from './layers/index.js';

interface Suite {
  readonly sections: Readonly<Record<string, readonly Check[]>>;
  sameBits(others: () => readonly Device[]): readonly Check[];
}

export type SuiteName = 'operators' | 'layers' | 'no-layers';

/** A backend runs `operators`, and then `layers` if it has the primitives, or else `no-layers`. */
export const SUITES: Readonly<Record<SuiteName, Suite>> = {
  operators: { sections: CHECKS, sameBits: repeatabilityChecks },
  layers: { sections: LAYER_CHECKS, sameBits: layerRepeatabilityChecks },
  'no-layers': { sections: { 'layers are refused': NO_KERNEL_CHECKS }, sameBits: () => [] },
};
