export * from './functions.js';
export type * from './options.js';
