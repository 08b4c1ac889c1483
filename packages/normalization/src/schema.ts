/** What several definitions share. */
import { finite, optional, type Parser } from '@visionops/core/operator';

export const BATCH_NORM_INPUTS = {
  x: 'required',
  mean: 'required',
  variance: 'required',
  weight: 'option',
  bias: 'option',
} as const;

export const eps: Parser<number> = /* @__PURE__ */ optional(/* @__PURE__ */ finite(0), 1e-5);
