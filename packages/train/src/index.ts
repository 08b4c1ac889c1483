export { type AdamWOptions, type AdamWState, adamW } from './adamw.js';
export { type CrossEntropyOptions, crossEntropy, crossEntropyOp } from './cross-entropy.js';
export { l1Loss, l1LossOp, mseLoss, mseLossOp } from './distances.js';
export type { Optimizer, StepOptions } from './optimizer.js';
export type { LossOptions } from './reduction.js';
export { type SgdOptions, type SgdState, sgd } from './sgd.js';
export { loadStateDict, stateDict } from './state-dict.js';
