export * from './functions.js';
export type { CoordinateMode, GridSampleOptions, NearestMode, ResizeOptions } from './options.js';
