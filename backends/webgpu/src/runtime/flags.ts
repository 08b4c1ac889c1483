/** WebGPU's flags, which are no globals in Node. */

/** GPUBufferUsage.STORAGE | COPY_SRC | COPY_DST */
export const TENSOR_USAGE: number = 0x80 | 0x4 | 0x8;
/** GPUBufferUsage.MAP_READ | COPY_DST */
export const READBACK_USAGE: number = 0x1 | 0x8;
/** GPUBufferUsage.UNIFORM | COPY_DST */
export const UNIFORM_USAGE: number = 0x40 | 0x8;
/** GPUBufferUsage.QUERY_RESOLVE | COPY_SRC */
export const QUERY_USAGE = 0x204;
/** GPUMapMode.READ */
export const MAP_READ = 1;
/** GPUShaderStage.COMPUTE */
export const COMPUTE = 4;
