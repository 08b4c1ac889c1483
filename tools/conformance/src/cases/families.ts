import { CONVOLUTION_FAMILIES } from './convolution-families.js';
import type { Family } from './recipe.js';
import { ROI_FAMILIES } from './roi-families.js';
import { SHIFT_FAMILIES } from './shift-families.js';

/** The one list of generated cases. Every property draws from it. */
export const FAMILIES: readonly Family[] = [...CONVOLUTION_FAMILIES, ...ROI_FAMILIES, ...SHIFT_FAMILIES];
