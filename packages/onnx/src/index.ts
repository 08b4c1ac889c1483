export type { ProfiledStep } from '@visionops/compile';
export type { ValueSpec } from './graph/specs.js';
export { inspectOnnx } from './inspect.js';
export { loadOnnx } from './load.js';
export { parametersOf } from './parameters.js';
export type { InspectOptions, LoadOptions, OnnxInfo, OnnxModel, RunOptions } from './types.js';
