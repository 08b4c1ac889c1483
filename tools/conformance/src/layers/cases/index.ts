import type { Family } from '../family.js';
import { ELEMENTWISE } from './elementwise.js';
import { IMAGES } from './images.js';
import { REARRANGE } from './rearrange.js';
import { ROWS } from './rows.js';
import { STATED } from './stated.js';

/** The one list of cases. */
export const LAYER_FAMILIES: readonly Family[] = [
  ...ELEMENTWISE,
  ...ROWS,
  ...IMAGES,
  ...REARRANGE,
  ...STATED,
];
