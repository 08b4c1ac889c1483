/** A tensor of a native call may be a view of a larger buffer. */
import { conv2d } from '@visionops/conv2d';
import { temporalShift } from '@visionops/temporal-shift';
import { expect, onTestFinished, test } from 'vitest';
import { deviceOn, guardedBackend } from './support.js';

/** Runs `call` on a device, and gives a way to plan the same call again with other specs. */
async function planned(call) {
  const backend = guardedBackend();
  const kernelFor = backend.kernelFor.bind(backend);
  let replan: (inputs: object, outputs?: object) => (inputs: object, outputs: object) => void;
  backend.kernelFor = (operator) => ({
    ...kernelFor(operator),
    plan(params, specs) {
      const changed = (side, changes) =>
        Object.fromEntries(Object.entries(side).map(([name, spec]) => [name, { ...spec, ...changes[name] }]));
      replan = (inputs, outputs = {}) =>
        kernelFor(operator).plan(params, {
          inputs: changed(specs.inputs, inputs),
          outputs: changed(specs.outputs, outputs),
        });
      return replan({});
    },
  });
  const device = await deviceOn(backend);
  onTestFinished(() => device.close());
  call(device);
  const buffer = (...values: number[]) => {
    const handle = backend.alloc(4 * values.length);
    backend.write(handle, new Uint8Array(Float32Array.from(values).buffer));
    return handle;
  };
  const read = async (handle: number, length: number) => {
    const values = new Float32Array(length);
    await backend.read(handle, new Uint8Array(values.buffer));
    return [...values];
  };
  return { replan, buffer, read, backend };
}

const scale = (device) => conv2d(device.zeros([1, 1, 1, 3]), device.zeros([1, 1, 1, 1]));
const shift = (device) => temporalShift(device.zeros([1, 1, 2, 3]), { segments: 1 });

test('offsets are applied, and an output keeps the rest of its buffer', async () => {
  const { replan, buffer, read, backend } = await planned(scale);
  const [y, earlier] = [buffer(-1, -2, -3, -4, -5), buffer(0, 0, 0, 0, 0)];
  backend.copy(y, earlier);
  replan({ x: { offset: 2 } }, { y: { offset: 1 } })(
    { x: buffer(9, 9, 1, 2, 3, 9), weight: buffer(10) },
    { y },
  );
  expect(await read(y, 5)).toEqual([-1, 10, 20, 30, -5]);
  expect(await read(earlier, 5)).toEqual([-1, -2, -3, -4, -5]);
});

test('each view of a buffer is packed by itself', async () => {
  const { replan, buffer, read } = await planned(scale);
  const factors = Array.from({ length: 12 }, (_, i) => i + 1);
  const [x, weight, y] = [buffer(1, 2, 3), buffer(...factors), buffer(0, 0, 0)];
  for (const factor of [...factors, ...factors.toReversed()]) {
    replan({ weight: { offset: factor - 1 } })({ x, weight }, { y });
    expect(await read(y, 3)).toEqual([factor, 2 * factor, 3 * factor]);
  }
});

test.each([
  [{ x: { offset: 1 } }, {}, 'a buffer is too small'],
  [{}, { y: { offset: 1 } }, 'a buffer is too small'],
  [{ x: { offset: -1 } }, {}, 'offset is out of range'],
  [{ x: { offset: 2 ** 31 - 2 } }, {}, 'ends past any buffer'],
  [{ x: { strides: [0, 0, 3, -1], offset: 1 } }, {}, 'begins before its buffer'],
  [{ x: { strides: [3, 1] } }, {}, 'one stride for each axis'],
  [{ x: { strides: [0, 0, 0.5, 1] } }, {}, 'strides is out of range'],
  [{ x: { shape: Array(17).fill(1) } }, {}, 'more than 16 axes'],
  [{ x: { dtype: 'complex64' } }, {}, 'dtype is unknown'],
  [{}, { y: { strides: [0, 0, 2, 1] } }, 'keep its elements apart'],
  [{}, { y: { strides: [0, 0, 0, 1] } }, 'keep its elements apart'],
  // Valid views that this kernel does not take.
  [{ x: { strides: [0, 0, 3, -1], offset: 2 } }, {}, 'x is not dense'],
  [{}, { y: { strides: [0, 0, 1, 2] } }, 'y is not dense'],
  [{ x: { shape: [5] } }, {}, 'x has the wrong size'],
  [{ x: { dtype: 'uint8' } }, { y: { dtype: 'uint8' } }, 'only floats'],
])('%j with %j is refused', async (inputs, outputs, message) => {
  const { replan, buffer } = await planned(shift);
  const [x, y] = [buffer(1, 2, 3, 4, 5, 6), buffer(0, 0, 0, 0, 0, 0)];
  expect(() => replan(inputs, outputs)({ x }, { y })).toThrow(
    expect.objectContaining({ code: 'INVALID_ARGUMENT', message: expect.stringContaining(message) }),
  );
});

test('an id that the table lacks has no kernel', async () => {
  const backend = guardedBackend();
  expect(backend.kernelFor({ id: 'conv2d@99' })).toBeUndefined();
  await backend.close();
});
