import type { CallSpecs, Kernel, Runner } from '@visionops/core/plugin';
import type { Program } from '@visionops/core/primitives';
import { BACKEND_NAME, type WebGpuBackend } from '../runtime/backend.js';
import { withErrorScope } from '../runtime/error-scope.js';
import { TENSOR_USAGE } from '../runtime/flags.js';
import { runnerOf } from '../runtime/kernel.js';
import type { DeviceBuffer } from '../runtime/pool.js';
import { slotsOf } from '../wgsl/tensors.js';
import { Passes } from './passes.js';
import type { Named, View } from './views.js';

/** Begins an input's name in shaders, where its own could be a number or a local variable's. */
const INPUT = 'in_';

export type Lowering<Params> = (
  passes: Passes,
  params: Params,
  inputs: Named<View>,
  outputs: Named<View>,
) => void;

function needsFloat64({ program }: { program?: Program }, { inputs, outputs }: CallSpecs): boolean {
  const dtypes = [inputs, outputs].flatMap(Object.values).map(({ dtype }) => dtype);
  return [...dtypes, program?.domain].includes('float64');
}

/** A plan is never disposed of, so its table is no part of the pool, and is collected with it. */
function uploaded({ device, pool, queue }: WebGpuBackend, words: Uint32Array): () => DeviceBuffer {
  const bytes = words.byteLength;
  pool.checkSize('its table of windows', bytes);
  let table: DeviceBuffer | undefined;
  return () => {
    if (table && table.scope?.state !== 'invalid') return table;
    const [gpu, scope] = withErrorScope(device, () =>
      device.createBuffer({ size: bytes, usage: TENSOR_USAGE }),
    );
    table = { chunk: { gpu, scope }, bytes };
    queue.upload(table, new Uint8Array(words.buffer));
    return table;
  };
}

export function primitive<Params extends object>(op: string, lower: Lowering<Params>): Kernel<Params> {
  return {
    op,
    backend: BACKEND_NAME,
    plan(params, specs, driver) {
      if (needsFloat64(params, specs)) return { declined: 'WebGPU has no float64; cpu-native has' };
      const backend = driver as WebGpuBackend;
      const slots = slotsOf(specs, backend.device);
      const inputs = Object.entries(slots.inputs).map(([key, slot]) => [key, { ...slot, name: INPUT + key }]);
      const passes = new Passes();
      if (Object.values(slots.outputs).some(({ elements }) => elements > 0))
        lower(passes, params, Object.fromEntries(inputs), slots.outputs as Named<View>);

      const run = runnerOf(backend, passes.steps, slots);
      const tables = Object.entries(passes.tables).map(
        ([name, words]) => [name, uploaded(backend, words)] as const,
      );
      const runner: Runner<DeviceBuffer> = (given, outputs) => {
        const buffers: Record<string, DeviceBuffer> = {};
        for (const key in given) buffers[INPUT + key] = given[key];
        for (const [name, table] of tables) buffers[name] = table();
        run(buffers, outputs);
      };
      return Object.assign(runner, { dispatches: run.dispatches }) as Runner;
    },
  };
}
