/** A kernel is a list of shaders. This finds the buffers that their bindings name, and runs them in order. */

import type { DType } from '@visionops/core';
import type { Kernel, Runner } from '@visionops/core/plugin';
import { MAX_PACKED_FORMS } from '../tuning.js';
import { type Binding, OUTPUT, type Shader } from '../wgsl/shader.js';
import { type Slots, slotsOf } from '../wgsl/tensors.js';
import { BACKEND_NAME, type WebGpuBackend } from './backend.js';
import { prepare } from './dispatch.js';
import type { DeviceBuffer } from './pool.js';

const DTYPES: readonly DType[] = ['float32', 'float16', 'int32', 'int8'];

/** A shader, or zeros for a binding. */
export type Step = Shader | { readonly clear: Binding };

/** The buffers of one run, by binding name, and those of them to free at its end. */
interface Run {
  readonly buffers: Record<string, DeviceBuffer>;
  readonly borrowed: DeviceBuffer[];
}

function packedWeight(backend: WebGpuBackend, bytes: number, packer: Shader): (run: Run) => DeviceBuffer {
  const pack = prepare(backend, packer);
  const key = packer.source.code + JSON.stringify(packer.source.uniforms);
  return ({ buffers: { weight }, borrowed }) => {
    const cached = weight.packed?.get(key);
    if (cached && cached.scope?.state !== 'invalid') return cached;
    if (cached || weight.packed?.size === MAX_PACKED_FORMS) backend.forgetPacked(weight);
    const packed = backend.alloc(bytes);
    pack(packer.source.bindings.map(({ writes }) => (writes ? packed : weight)));
    // Nothing tells when a shared weight changes.
    if (weight.shared) borrowed.push(packed);
    else weight.packed = (weight.packed ?? new Map()).set(key, packed);
    return packed;
  };
}

function finder(backend: WebGpuBackend, { name, bytes, packer }: Binding): (run: Run) => DeviceBuffer {
  if (bytes === undefined) return ({ buffers }) => buffers[name];
  backend.pool.checkSize(packer ? 'the packed weight' : 'its working memory', bytes);
  if (packer) return packedWeight(backend, bytes, packer);
  return ({ buffers, borrowed }) => {
    if (!buffers[name]) {
      buffers[name] = backend.alloc(bytes);
      borrowed.push(buffers[name]);
    }
    return buffers[name];
  };
}

function runnerOf(backend: WebGpuBackend, steps: readonly Step[], slots: Slots): Runner<DeviceBuffer> {
  const actions = steps.flatMap((step): ((run: Run) => void)[] => {
    if ('clear' in step) {
      const find = finder(backend, step.clear);
      return [(run) => backend.clear(find(run))];
    }
    const finders = step.source.bindings.map((binding) => finder(backend, binding));
    const dispatch = prepare(backend, step);
    // An idle step is compiled all the same, since another size would need it.
    if (step.workgroups === 0) return [];
    return [(run) => dispatch(finders.map((find) => find(run)))];
  });
  return (inputs, outputs) => {
    const run: Run = { buffers: { ...inputs }, borrowed: [] };
    for (const name in outputs) {
      run.buffers[name + OUTPUT] = outputs[name];
      backend.forgetPacked(outputs[name]);
      if (!slots.outputs[name].accumulate) outputs[name].scope = undefined;
    }
    for (const action of actions) action(run);
    for (const buffer of run.borrowed) backend.free(buffer);
  };
}

export function kernel<Params>(
  op: string,
  stepsFor: (params: Params, slots: Slots) => readonly Step[],
): Kernel<Params> {
  return {
    op,
    backend: BACKEND_NAME,
    plan(params, specs, driver) {
      const refused = Object.values(specs.inputs).find(({ dtype }) => !DTYPES.includes(dtype));
      if (refused) return { declined: `WebGPU has no ${refused.dtype}; cpu-native has` };
      const slots = slotsOf(specs);
      return runnerOf(driver as WebGpuBackend, stepsFor(params, slots), slots) as Runner;
    },
  };
}
