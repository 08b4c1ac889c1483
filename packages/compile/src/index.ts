export { compile } from './compile.js';
export { withLabel } from './origin.js';
export type { CallOptions, Compiled, CompileOptions, Origin, ProfiledStep } from './types.js';
