export * from './functions.js';
export type { AdaptivePool2dOptions, AvgPool2dOptions, MaxPool2dOptions } from './options.js';
