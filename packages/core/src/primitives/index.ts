/** For authors of operators that are made of primitives, and of the kernels that run those. */
export { type Domain, domainOf, type Instruction, type Program } from '../expression/program.js';
export { axesIn, axesOption, axisIn, axisOption, broadcastShapes, indices } from './axes.js';
export { type CopyParams, contiguous, copy, type Piece } from './copy.js';
export { type GatherParams, gather, sample } from './gather.js';
export { gemm } from './gemm.js';
export type { View } from './graph.js';
export { type LoweredOperator, lowered } from './lowered.js';
export { convert, type Formula, type MapParams, map, reduce } from './map.js';
export { reshape } from './reshape.js';
export { type ScanParams, scan } from './scan.js';
export { type ScatterCombine, type ScatterParams, scatter } from './scatter.js';
export { type NmsParams, selectTop, suppress, type TopkParams } from './select.js';
export { broadcastTo, narrow, permute, reversed, sliceOf } from './views.js';
export { type WindowOptions, type WindowParams, type Windows, window, windowOfBytes } from './window.js';
