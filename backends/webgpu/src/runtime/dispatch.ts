/** From a shader to a pipeline, and from that to commands. */
import { MAX_PIPELINES, MIN_PIECE_WORKGROUPS } from '../tuning.js';
import { assemble, uniformValues } from '../wgsl/assemble.js';
import type { Shader } from '../wgsl/shader.js';
import type { WebGpuBackend } from './backend.js';
import { type ErrorScope, withErrorScope } from './error-scope.js';
import { COMPUTE } from './flags.js';
import { type DeviceBuffer, roundUp } from './pool.js';

/** It is compiled when it first runs, or ahead of that: `compile` plans many kernels that never do. */
export interface Pipeline {
  describe(): GPUComputePipelineDescriptor;
  compiled?: readonly [GPUComputePipeline, ErrorScope];
}

export interface Dispatch {
  readonly pipeline: Pipeline;
  /** Enqueues the shader on the buffers of its bindings, in their order. */
  run(buffers: readonly DeviceBuffer[]): void;
}

function pipelineOf({ device, pipelines }: WebGpuBackend, { source }: Shader): Pipeline {
  const code = assemble(source);
  const layouts: GPUBufferBindingLayout[] = [{ hasDynamicOffset: true }];
  for (const { writes } of source.bindings) layouts.push({ type: writes ? 'storage' : 'read-only-storage' });
  const entries = layouts.map((buffer, binding) => ({ binding, visibility: COMPUTE, buffer }));
  const pipeline = pipelines.get(code) ?? {
    describe: () => ({
      layout: device.createPipelineLayout({ bindGroupLayouts: [device.createBindGroupLayout({ entries })] }),
      compute: { module: device.createShaderModule({ code }) },
    }),
  };
  // The most recently planned last.
  pipelines.delete(code);
  pipelines.set(code, pipeline);
  if (pipelines.size > MAX_PIPELINES) pipelines.delete(pipelines.keys().next().value as string);
  return pipeline;
}

export function prepare(backend: WebGpuBackend, shader: Shader): Dispatch {
  const { device, queue } = backend;
  const { source, workgroups, workPerGroup } = shader;
  const pipeline = pipelineOf(backend, shader);

  // Long work goes in pieces that can be submitted apart, as long as each still fills a GPU.
  const wanted = Math.ceil((workgroups * workPerGroup) / queue.budget);
  const count = workgroups && (Math.min(wanted, Math.floor(workgroups / MIN_PIECE_WORKGROUPS)) || 1);
  const pieces = Array.from({ length: count }, (_, piece) => {
    const first = Math.floor((piece * workgroups) / count);
    const end = Math.floor(((piece + 1) * workgroups) / count);
    const rows = Math.ceil((end - first) / device.limits.maxComputeWorkgroupsPerDimension);
    const grid = [Math.ceil((end - first) / rows), rows] as const;
    return {
      grid,
      work: (end - first) * workPerGroup,
      uniforms: uniformValues(source, [first, end, grid[0], 0]),
    };
  });

  const run = (buffers: readonly DeviceBuffer[]): void => {
    pipeline.compiled ??= withErrorScope(device, () => device.createComputePipeline(pipeline.describe()));
    const [compiled, cause] = pipeline.compiled;
    const { bind } = queue;
    // A binding cannot be empty.
    const storage = buffers.map(({ chunk, bytes }) => ({ buffer: chunk.gpu, size: roundUp(bytes, 4) || 16 }));
    const writes = buffers.filter((_, i) => source.bindings[i].writes);
    for (const { grid, work, uniforms } of pieces) {
      const resources = [{ buffer: queue.uniforms.gpu, size: roundUp(uniforms.byteLength, 16) }, ...storage];
      queue.add({
        reads: buffers,
        writes,
        work,
        uniforms,
        cause,
        record(recorder, offset) {
          const pass = recorder.pass();
          pass.setPipeline(compiled);
          pass.setBindGroup(0, bind(compiled, resources), [offset]);
          pass.dispatchWorkgroups(...grid);
        },
      });
    }
  };
  return { pipeline, run };
}
