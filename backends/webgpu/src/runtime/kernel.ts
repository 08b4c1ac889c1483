/** A kernel is a list of shaders. This finds the buffers that their bindings name, and runs them in order. */

import type { DType } from '@visionops/core';
import type { Kernel, Runner } from '@visionops/core/plugin';
import { MAX_PACKED_FORMS } from '../tuning.js';
import { type Binding, OUTPUT, type Shader } from '../wgsl/shader.js';
import { type Slots, slotsOf } from '../wgsl/tensors.js';
import { BACKEND_NAME, type WebGpuBackend } from './backend.js';
import { type Dispatch, prepare } from './dispatch.js';
import type { DeviceBuffer } from './pool.js';

const DTYPES: readonly DType[] = ['float32', 'float16', 'int32', 'int8'];

/** A shader, or zeros for a binding. */
export type Step = Shader | { readonly clear: Binding };

/** The buffers of one run, by binding name, and those of them to free at its end. */
interface Run {
  readonly buffers: Record<string, DeviceBuffer>;
  readonly borrowed: DeviceBuffer[];
}

type Finder = (run: Run) => DeviceBuffer;

/** A runner, with all that it may dispatch. */
export type ShaderRunner = Runner<DeviceBuffer> & { readonly dispatches: readonly Dispatch[] };

function packedWeight(backend: WebGpuBackend, bytes: number, { source }: Shader, pack: Dispatch): Finder {
  const key = source.code + JSON.stringify(source.uniforms);
  return ({ buffers: { weight }, borrowed }) => {
    const cached = weight.packed?.get(key);
    if (cached && cached.scope?.state !== 'invalid') return cached;
    if (cached || weight.packed?.size === MAX_PACKED_FORMS) backend.forgetPacked(weight);
    const packed = backend.alloc(bytes);
    pack.run(source.bindings.map(({ writes }) => (writes ? packed : weight)));
    // Nothing tells when a shared weight changes.
    if (weight.shared) borrowed.push(packed);
    else weight.packed = (weight.packed ?? new Map()).set(key, packed);
    return packed;
  };
}

export function runnerOf(backend: WebGpuBackend, steps: readonly Step[], slots: Slots): ShaderRunner {
  const dispatches: Dispatch[] = [];
  const dispatchOf = (shader: Shader): Dispatch => {
    const dispatch = prepare(backend, shader);
    dispatches.push(dispatch);
    return dispatch;
  };
  const finderOf = ({ name, buffer = name, bytes, packer }: Binding): Finder => {
    if (bytes === undefined) return ({ buffers }) => buffers[buffer];
    backend.pool.checkSize(packer ? 'the packed weight' : 'its working memory', bytes);
    if (packer) return packedWeight(backend, bytes, packer, dispatchOf(packer));
    return ({ buffers, borrowed }) => {
      if (!buffers[name]) {
        buffers[name] = backend.alloc(bytes);
        borrowed.push(buffers[name]);
      }
      return buffers[name];
    };
  };
  const actions = steps.map((step): ((run: Run) => void) => {
    if ('clear' in step) {
      const find = finderOf(step.clear);
      return (run) => backend.clear(find(run));
    }
    // A step with no workgroups is compiled all the same, since another size would need it.
    const finders = step.workgroups > 0 ? step.source.bindings.map(finderOf) : [];
    const dispatch = dispatchOf(step);
    return (run) => dispatch.run(finders.map((find) => find(run)));
  });
  const runner: Runner<DeviceBuffer> = (inputs, outputs) => {
    const run: Run = { buffers: { ...inputs }, borrowed: [] };
    for (const name in outputs) {
      run.buffers[name + OUTPUT] = outputs[name];
      backend.forgetPacked(outputs[name]);
      if (!slots.outputs[name].accumulate) outputs[name].scope = undefined;
    }
    for (const action of actions) action(run);
    // The pool gives out the last one first, so the next run gets the same ones.
    for (const buffer of run.borrowed.reverse()) backend.free(buffer);
  };
  return Object.assign(runner, { dispatches });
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
      const backend = driver as WebGpuBackend;
      const slots = slotsOf(specs, backend.device);
      return runnerOf(backend, stepsFor(params, slots), slots) as Runner;
    },
  };
}
