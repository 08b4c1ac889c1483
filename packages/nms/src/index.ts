export * from './functions.js';
export type { BoxFormat, NmsOptions } from './options.js';
