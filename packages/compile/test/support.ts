import { type BackendPlugin, type Device, fromFloat16, reference, type Tensor } from '@visionops/core';
import type { Backend, ImagePreference, Runner } from '@visionops/core/plugin';
import { expect } from 'vitest';

export type Tensors = Record<string, Tensor>;

/** The reference backend, asking for a layout as a native one does. It lacks the kernels in `without`. */
export function preferring(images: ImagePreference | undefined, without: string[] = []): BackendPlugin {
  const start = () => {
    const backend = reference().start() as Backend;
    const kernelFor = backend.kernelFor.bind(backend);
    return Object.assign(backend, {
      images,
      kernelFor: (operator) => (without.includes(operator.id) ? undefined : kernelFor(operator)),
    });
  };
  return { abi: 1, name: 'reference', start };
}

/**
 * A third party's backend: the required methods and version 1 of each kernel. It holds callers to the contract, with
 * dirty buffers that cannot be used once freed, and counts what it is asked.
 */
export function minimal(counts = { runs: 0, allocs: 0 }): BackendPlugin {
  const inner = reference().start() as Backend<ArrayBuffer>;
  const buffers = new Map<number, ArrayBuffer>();
  const find = (handle: number) => buffers.get(handle) ?? expect.unreachable('a freed buffer');
  const findAll = (handles) =>
    Object.fromEntries(Object.entries<number>(handles).map(([name, h]) => [name, find(h)]));
  const backend: Backend<number> = {
    kernelFor(operator) {
      if (!operator.id.endsWith('@1')) return undefined;
      const plan = (params, specs) => {
        const run = inner.kernelFor(operator)?.plan(params, specs, inner) as Runner;
        return (inputs, outputs) => {
          if (Object.values(outputs).some((handle) => Object.values(inputs).includes(handle)))
            expect.unreachable('an output shares its buffer');
          counts.runs++;
          run(findAll(inputs), findAll(outputs));
        };
      };
      return { op: operator.id, backend: 'minimal', plan };
    },
    alloc(bytes) {
      const buffer = inner.alloc(bytes);
      new Uint8Array(buffer).fill(0xff);
      buffers.set(++counts.allocs, buffer);
      return counts.allocs;
    },
    free(handle) {
      inner.free(find(handle));
      buffers.delete(handle);
    },
    write: (handle, data) => inner.write(find(handle), data),
    read: (handle, into) => inner.read(find(handle), into),
    copy: (from, to) => inner.copy(find(from), find(to)),
    clear: (handle) => inner.clear(find(handle)),
    fence: () => inner.fence(),
    memory: () => inner.memory(),
    close: () => inner.close(),
  };
  return { abi: 1, name: 'minimal', start: () => backend };
}

/** Seeded numbers from 0 up to 1. */
export function random(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x297a2d39;
    return ((state ^ (state >>> 13)) >>> 0) / 2 ** 32;
  };
}

/** Seeded values from `low` to `high`. */
export function noise(
  device: Device,
  shape: readonly number[],
  { seed = 1, low = -1, high = 1, dtype = 'float32' } = {},
) {
  const next = random(seed);
  const length = shape.reduce((count, size) => count * size, 1);
  const values = Array.from({ length }, () => low + (high - low) * next());
  return device.tensor(values, shape, dtype as 'float32');
}

/** Reads and disposes each tensor. */
export async function take(tensors: Tensors) {
  const taken: Record<string, { shape: readonly number[]; dtype: string; values: number[] }> = {};
  for (const [name, tensor] of Object.entries(tensors)) {
    const data = await tensor.read();
    const values = tensor.dtype === 'float16' ? [...fromFloat16(data)] : Array.from(data, Number);
    taken[name] = { shape: tensor.shape, dtype: tensor.dtype, values };
  }
  for (const tensor of Object.values(tensors)) tensor.dispose();
  return taken;
}

type Taken = Awaited<ReturnType<typeof take>>;

/** Each error is at most `tolerance` times the result's largest value, or times 1. */
export function expectClose(actual: Taken, expected: Taken, tolerance: number, label = '') {
  expect(Object.keys(actual), label).toEqual(Object.keys(expected));
  for (const [name, { values, ...spec }] of Object.entries(expected)) {
    expect(actual[name], label).toMatchObject(spec);
    const scale = values.reduce((most, value) => Math.max(most, Math.abs(value)), 1);
    const error = values.reduce(
      (most, value, i) => Math.max(most, Math.abs(value - actual[name].values[i])),
      0,
    );
    expect(error / scale, `${label} ${name}`).toBeLessThanOrEqual(tolerance);
  }
}
