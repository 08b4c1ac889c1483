/**
 * A GPUDevice that notices a shader's access past the end of a buffer. Dawn and naga quietly clamp the index, but
 * WGSL also allows a trap, so no result can show such a read.
 */
import { findGpu } from '../dist/runtime/gpu-node.js';

const [MAP_READ, COPY_SRC, COPY_DST, STORAGE, COMPUTE] = [0x1, 0x4, 0x8, 0x80, 0x4];

const CHECK = `
  @group(1) @binding(0) var<storage, read_write> overruns: atomic<u32>;
  var<private> own_overruns: u32;
  fn in_bounds(length: u32, index: u32) -> u32 {
    own_overruns += u32(index >= length);
    return index;
  }
  fn run_checked(workgroup: u32, thread: u32) {
    run(workgroup, thread);
    if (own_overruns > 0) { atomicAdd(&overruns, own_overruns); }
  }`;

/** Puts every index into a storage buffer through `in_bounds`. */
function instrument(code: string): string {
  const buffers = [...code.matchAll(/var<storage,\s*\w+>\s*(\w+)/g)].map(([, name]) => name);
  const closers: string[] = [];
  const checked = code.replace(/([\w.]*)\[|\]/g, (token, name) => {
    if (token === ']') return closers.pop() as string;
    const isBuffer = buffers.includes(name);
    closers.push(isBuffer ? ')]' : ']');
    return isBuffer ? `${name}[in_bounds(arrayLength(&${name}), ` : token;
  });
  return checked.replace(/run(?=\(workgroup, ?thread\))/, 'run_checked') + CHECK;
}

function wrap(owner, name: string, replacement: (original, ...args) => unknown) {
  const original = owner[name].bind(owner);
  owner[name] = (...args) => replacement(original, ...args);
}

/** It has the default limits, but for the one more buffer that it needs. `takeOverruns` counts from its last call. */
export async function boundsCheckedGpu() {
  const adapter = await (await findGpu()).requestAdapter();
  if (!adapter) throw new Error('WebGPU found no adapter');
  const gpu = await adapter.requestDevice({ requiredLimits: { maxStorageBuffersPerShaderStage: 9 } });
  const counter = gpu.createBuffer({ size: 4, usage: STORAGE | COPY_SRC | COPY_DST });
  const staging = gpu.createBuffer({ size: 4, usage: MAP_READ | COPY_DST });
  const layout = gpu.createBindGroupLayout({
    entries: [{ binding: 0, visibility: COMPUTE, buffer: { type: 'storage' } }],
  });
  const group = gpu.createBindGroup({ layout, entries: [{ binding: 0, resource: { buffer: counter } }] });

  wrap(gpu, 'createShaderModule', (create, { code }) => create({ code: instrument(code) }));
  wrap(gpu, 'createPipelineLayout', (create, { bindGroupLayouts }) =>
    create({ bindGroupLayouts: [...bindGroupLayouts, layout] }),
  );
  wrap(gpu, 'createCommandEncoder', (create) => {
    const encoder = create();
    wrap(encoder, 'beginComputePass', (begin) => {
      const pass = begin();
      pass.setBindGroup(1, group);
      return pass;
    });
    return encoder;
  });

  async function takeOverruns(): Promise<number> {
    const encoder = gpu.createCommandEncoder();
    encoder.copyBufferToBuffer(counter, 0, staging, 0, 4);
    encoder.clearBuffer(counter);
    gpu.queue.submit([encoder.finish()]);
    await staging.mapAsync(MAP_READ);
    const [count] = new Uint32Array(staging.getMappedRange());
    staging.unmap();
    return count;
  }
  return { gpu, takeOverruns };
}
