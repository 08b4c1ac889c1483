/** From a shader to a pipeline, and from that to commands. */
import { MAX_PIPELINES, WORK_PER_SUBMISSION } from '../tuning.js';
import { assemble, uniformValues } from '../wgsl/assemble.js';
import type { Binding, Shader } from '../wgsl/shader.js';
import type { Pipeline, WebGpuBackend } from './backend.js';
import { withErrorScope } from './error-scope.js';
import { COMPUTE } from './flags.js';
import { type DeviceBuffer, roundUp } from './pool.js';

/** Enqueues a shader on the buffers of its bindings, in their order. */
export type Dispatch = (buffers: readonly DeviceBuffer[]) => void;

function compile(device: GPUDevice, code: string, bindings: readonly Binding[]): Pipeline {
  const types: GPUBufferBindingType[] = ['uniform'];
  for (const { writes } of bindings) types.push(writes ? 'storage' : 'read-only-storage');
  const entries = types.map((type, binding) => ({ binding, visibility: COMPUTE, buffer: { type } }));
  const [compiled, scope] = withErrorScope(device, () => {
    const layout = device.createBindGroupLayout({ entries });
    const pipeline = device.createComputePipeline({
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module: device.createShaderModule({ code }) },
    });
    return { layout, pipeline };
  });
  return { ...compiled, scope };
}

export function prepare({ device, pipelines, queue }: WebGpuBackend, shader: Shader): Dispatch {
  const { source, workgroups, workPerGroup } = shader;
  const code = assemble(source);
  const compiled = pipelines.get(code) ?? compile(device, code, source.bindings);
  // The most recently planned last.
  pipelines.delete(code);
  pipelines.set(code, compiled);
  if (pipelines.size > MAX_PIPELINES) pipelines.delete(pipelines.keys().next().value as string);

  // Long work goes in pieces that can be submitted apart.
  const side = device.limits.maxComputeWorkgroupsPerDimension;
  const longest = Math.min(Math.ceil(WORK_PER_SUBMISSION / Math.max(workPerGroup, 1)), side * side);
  const count = Math.ceil(workgroups / longest);
  const pieces = Array.from({ length: count }, (_, piece) => {
    const first = Math.floor((piece * workgroups) / count);
    const end = Math.floor(((piece + 1) * workgroups) / count);
    const rows = Math.ceil((end - first) / side);
    const grid = [Math.ceil((end - first) / rows), rows] as const;
    return {
      grid,
      work: (end - first) * workPerGroup,
      uniforms: uniformValues(source, [first, end, grid[0], 0]),
    };
  });

  return (buffers) => {
    const entries = buffers.map(({ chunk, bytes }, i) => ({
      binding: i + 1,
      // A binding cannot be empty.
      resource: { buffer: chunk.gpu, size: roundUp(bytes, 4) || 16 },
    }));
    const writes = buffers.filter((_, i) => source.bindings[i].writes);
    for (const { grid, work, uniforms } of pieces) {
      queue.add({
        reads: buffers,
        writes,
        work,
        uniforms,
        cause: compiled.scope,
        record(recorder, resource) {
          const pass = recorder.pass();
          pass.setPipeline(compiled.pipeline);
          pass.setBindGroup(
            0,
            device.createBindGroup({
              layout: compiled.layout,
              entries: [{ binding: 0, resource }, ...entries],
            }),
          );
          pass.dispatchWorkgroups(...grid);
        },
      });
    }
  };
}
