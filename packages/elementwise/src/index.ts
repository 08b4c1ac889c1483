export * from './activations.js';
export * from './binary.js';
export * from './cast.js';
export type * from './options.js';
export * from './selection.js';
export * from './unary.js';
