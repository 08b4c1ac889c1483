/** The addon trusts nothing that JavaScript tells it. */
import { loadAddon } from '@visionops/addon/internal';
import { conv2d } from '@visionops/conv2d';
import { expect, test } from 'vitest';
import { compile } from '../../../packages/compile/dist/index.js';
import { encode } from '../../addon/src/encoding.js';
import { CALLS, deviceOn, guardedBackend, ramp } from './support.js';

const WRONG_NUMBERS = [-1, 0, 1, 2, 3, 7, 0.5, 2 ** 16, 2 ** 31 - 1, 2 ** 31, 1e300, Number.NaN];

/** Copies of `params` with one number changed. */
function* misstated(params: Record<string, unknown>): Generator<unknown> {
  for (const [key, value] of Object.entries(params)) {
    const others =
      typeof value === 'object'
        ? misstated(value as typeof params)
        : typeof value === 'number'
          ? WRONG_NUMBERS
          : [];
    for (const other of others) yield Object.assign(structuredClone(params), { [key]: other });
  }
}

const WITH_CHAIN: typeof CALLS = {
  ...CALLS,
  conv2dChain(device) {
    const [pointwise, depthwise] = [ramp(device, 32, 2, 1, 1), ramp(device, 32, 1, 3, 3)];
    const block = compile(({ x }) => ({
      y: conv2d(conv2d(x, pointwise, { activation: { clamp: [0, 6] } }), depthwise, {
        groups: 32,
        stride: 2,
      }),
    }));
    return [block({ x: ramp(device, 1, 2, 65, 67) }).y];
  },
};

test.each(Object.keys(WITH_CHAIN))(
  '%s with any one number wrong is refused, or stays within its buffers',
  async (name) => {
    const backend = guardedBackend();
    const kernelFor = backend.kernelFor.bind(backend);
    const counts = { refused: 0, run: 0 };
    backend.kernelFor = (operator) => {
      const kernel = kernelFor(operator);
      return {
        ...kernel,
        plan: (params, specs) => (inputs, outputs) => {
          for (const variant of [...misstated(params), params]) {
            try {
              const run = kernel.plan(variant, specs, backend);
              if ('declined' in run) continue;
              run(inputs, outputs);
              counts.run++;
            } catch (error) {
              expect(['INVALID_ARGUMENT', 'TOO_LARGE']).toContain(error.code);
              counts.refused++;
            }
          }
        },
      };
    };
    const device = await deviceOn(backend);
    WITH_CHAIN[name](device);
    // A damaged guard would reject this.
    await device.idle();
    expect(counts.refused).toBeGreaterThan(100);
    expect(counts.run).toBeGreaterThan(2);
    await device.close();
  },
);

test('wrong handles, sizes and types are coded errors', () => {
  const { NativeDevice } = loadAddon(new URL('../dist/visionops.node', import.meta.url), '');
  const settings = { instructionSet: '', threads: 1, memoryLimit: 1 << 20, guarded: 1 };
  const native = new NativeDevice(encode(settings), () => {});
  const [small, large, freed] = [4, 8, 4].map((bytes) => native.alloc(bytes));
  native.free(freed);
  for (const misuse of [
    () => native.free(freed),
    () => native.clear(99),
    () => native.read('0'),
    () => native.alloc(-1),
    () => native.copy(small, large),
    () => native.write(small, new Uint8Array(8)),
    () => native.write(small, new Float32Array(4)),
    () => native.plan(null),
    () => native.plan(encode({ op: 'unknown@1' })),
    () => native.plan({ ...encode({ op: 'map@1' }), words: 'op' }),
    () => native.plan({ numbers: Float64Array.of(3, 2, 0), words: '' }),
    () => native.plan({ numbers: Float64Array.of(6, 0), words: '' }),
    () => native.plan({ numbers: new Float64Array(2 ** 20).map((_, i) => (i % 2 ? 1 : 4)), words: '' }),
    () => native.run({}, new Uint32Array(2)),
    () => native.take(),
    () => new NativeDevice(encode({ ...settings, threads: 0 }), () => {}),
  ]) {
    expect(misuse).toThrow(expect.objectContaining({ code: 'INVALID_ARGUMENT' }));
  }
  native.close();
  expect(() => native.alloc(4)).toThrow(expect.objectContaining({ code: 'DISPOSED' }));
});

test('an output that is also an input is refused', async () => {
  const backend = guardedBackend();
  const kernelFor = backend.kernelFor.bind(backend);
  backend.kernelFor = (operator) => ({
    ...kernelFor(operator),
    plan: (params, specs) => (inputs) => kernelFor(operator).plan(params, specs)(inputs, { y: inputs.x }),
  });
  const device = await deviceOn(backend);
  expect(() => CALLS.temporalShift(device)).toThrow('an output shares its buffer');
  await device.close();
});

test('an array that is detached during its read is refused', async () => {
  const device = await deviceOn(guardedBackend());
  const into = new Float32Array(4);
  const reading = device.zeros([4]).read(into);
  structuredClone(into.buffer, { transfer: [into.buffer] });
  await expect(reading).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  await device.close();
});
