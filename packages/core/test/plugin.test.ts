import { type BackendPlugin, createDevice, OpError, reference } from '@visionops/core';
import type { Backend, Kernel } from '@visionops/core/plugin';
import { expect, test, vi } from 'vitest';
import { scale, scaleBackward } from './scale.js';

function failWith(error: unknown): () => never {
  return () => {
    throw error;
  };
}

/** A device on the reference backend, with some of its methods replaced. */
async function deviceWith(methods: Partial<Backend>) {
  const start = async () => Object.assign(await reference().start(), methods);
  return createDevice({ abi: 1, name: 'reference', start });
}

function kernel(plan: Kernel<number, ArrayBuffer>['plan'], op = 'scale@1'): Kernel<number, ArrayBuffer> {
  return { op, backend: 'reference', plan };
}

const filling = (value: number) =>
  kernel(
    () =>
      (_, { y }) =>
        void new Float32Array(y).fill(value),
  );
const declining = (declined: string) => kernel(() => ({ declined }));

const broken: BackendPlugin = {
  abi: 1,
  name: 'broken',
  start: failWith(new Error('no driver; install one')),
};

test('a device says why the plugins before its own were passed over', async () => {
  const broken = { abi: 1, name: 'broken', start: () => Promise.reject(new Error('no driver')) } as const;
  expect((await createDevice([broken, reference()])).passedOver).toEqual([
    { backend: 'broken', reason: 'no driver' },
  ]);
  expect((await createDevice([reference(), broken])).passedOver).toEqual([]);
});

test('createDevice takes the first plugin that starts, and tries no later one', async () => {
  const start = vi.fn();
  const device = await createDevice([broken, { ...reference(), name: 'second' }, { ...broken, start }]);
  expect(device.backend).toBe('second');
  expect(start).not.toHaveBeenCalled();
});

test("when none starts, the error gives each one's reason", async () => {
  const late = { ...broken, name: 'late', start: () => Promise.reject('busy') };
  const future = { name: 'future', abi: 2, open: vi.fn() } as never;
  const message = `createDevice: no backend could start. broken: no driver; install one
late: 'busy'
future: built for plugin ABI 2, but this core has ABI 1; install matching versions`;
  await expect(createDevice([broken, late, future])).rejects.toThrow(
    new OpError('BACKEND_UNAVAILABLE', message),
  );
});

test.each([
  ['a function', reference],
  ["'cuda'", 'cuda'],
  ['null', null],
  ['[]', []],
])('createDevice refuses %s', async (shown, plugin) => {
  const message = `createDevice: plugin must be a plugin such as cpuNative(), or a list of them, got ${shown}`;
  await expect(createDevice(plugin as never)).rejects.toThrow(new OpError('INVALID_ARGUMENT', message));
});

test("a device shows its backend's facts and memory, and closes it once", async () => {
  const close = vi.fn(async () => {});
  const memory = () => ({ cachedBytes: 7, peakBytes: 99 });
  const device = await deviceWith({ info: { threads: 3 }, memory, close });
  expect(device.info).toEqual({ threads: 3 });
  expect(device.memory()).toEqual({ tensors: 0, liveBytes: 0, cachedBytes: 7, peakBytes: 99 });
  await Promise.all([device.close(), device.close()]);
  expect(close).toHaveBeenCalledTimes(1);
});

test('the latest kernel that accepts a call runs it, even after the call was planned', async () => {
  const device = await createDevice();
  const run = async () => (await scale(device.tensor([1], [1]), { factor: 2 }).read())[0];
  device.register(declining('never'), { ...filling(9), op: 'scale@2' });
  expect(await run()).toBe(2);
  device.register(filling(3), filling(4));
  expect(await run()).toBe(4);
  device.register(filling(5), declining('never'));
  expect(await run()).toBe(5);
});

test('a kernel is planned once for each set of shapes, dtypes and options', async () => {
  const device = await createDevice();
  const plan = vi.fn<Kernel['plan']>(() => () => {});
  device.register(kernel(plan));
  for (let repeat = 0; repeat < 2; repeat++) {
    scale(device.zeros([2]));
    scale(device.zeros([2]), { factor: 1 });
    scale(device.zeros([2]), { factor: 5 });
    scale(device.zeros([3]));
    scale(device.zeros([2], 'float16'));
  }
  const planned = plan.mock.calls.map(
    ([factor, { inputs }]) => `${factor} ${inputs.x.dtype} ${inputs.x.shape}`,
  );
  expect(planned).toEqual(['1 float32 2', '5 float32 2', '1 float32 3', '1 float16 2']);
});

test('a kernel is told which gradients are wanted, and which to add to', async () => {
  const device = await createDevice();
  const plan = vi.fn<Kernel['plan']>(() => () => {});
  device.register(kernel(plan, 'scaleBackward@1'));
  scaleBackward({ dy: device.zeros([2]) }, { bias: { add: device.zeros([2]) } });
  const spec = { shape: [2], dtype: 'float32' };
  expect(plan.mock.calls[0][1]).toEqual({
    inputs: { dy: spec },
    outputs: { bias: { ...spec, accumulate: true } },
  });
});

test('a call whose results are empty runs no kernel', async () => {
  const device = await createDevice();
  device.register(kernel(() => failWith(new Error('ran'))));
  expect(scale(device.zeros([0, 3])).shape).toEqual([0, 3]);
});

test('register refuses what is no kernel, and a kernel of another backend', async () => {
  const device = await createDevice();
  expect(() => device.register({ op: 'a' } as never)).toThrow(
    new OpError(
      'INVALID_ARGUMENT',
      "device.register: a kernel must be an object with op, backend and plan, got { op: 'a' }",
    ),
  );
  expect(() => device.register({ ...filling(1), backend: 'webgpu' })).toThrow(
    new OpError(
      'DEVICE_MISMATCH',
      "device.register: the backend of scale@1 must be 'reference', got 'webgpu'",
    ),
  );
});

test.each([
  ['it has no kernel for scale@1', []],
  ['too wide; too tall', [declining('too tall'), declining('too wide')]],
])('with no kernel there is no fallback: %s', async (why, kernels) => {
  const device = await deviceWith({ kernelFor: () => undefined });
  device.register(...kernels);
  const message = `scale: the reference backend cannot run this call: ${why}. The reference backend runs every operator and dtype`;
  expect(() => scale(device.zeros([1]))).toThrow(new OpError('NO_KERNEL', message));
});

test('a call that fails frees its new results, and keeps its targets', async () => {
  const device = await createDevice();
  device.register(kernel(() => failWith(new OpError('OUT_OF_MEMORY', 'no scratch')), 'scaleBackward@1'));
  const [dy, write] = [device.zeros([1]), device.zeros([1])];
  expect(() => scaleBackward({ dy }, { x: 'new', bias: { write } })).toThrow(
    new OpError('OUT_OF_MEMORY', 'scaleBackward: no scratch'),
  );
  expect(device.memory()).toMatchObject({ tensors: 2, liveBytes: 8 });
});

test('a failed upload frees its buffer', async () => {
  const free = vi.fn();
  const device = await deviceWith({ write: failWith(new OpError('OUT_OF_MEMORY', 'no staging')), free });
  expect(() => device.tensor([1], [1])).toThrow(new OpError('OUT_OF_MEMORY', 'device.tensor: no staging'));
  expect(free).toHaveBeenCalledTimes(1);
});

test('a lost device rejects read and idle', async () => {
  const lost = new OpError('DEVICE_LOST', 'the adapter was removed');
  const device = await deviceWith({ read: () => Promise.reject(lost), fence: () => Promise.reject(lost) });
  await expect(device.zeros([1]).read()).rejects.toBe(lost);
  await expect(device.idle()).rejects.toBe(lost);
});

test('an error that a backend throws again names only the latest caller', async () => {
  const device = await deviceWith({ alloc: failWith(new OpError('DEVICE_LOST', 'gone')) });
  expect(() => device.zeros([1])).toThrow(new OpError('DEVICE_LOST', 'device.zeros: gone'));
  expect(() => device.tensor([1], [1])).toThrow(new OpError('DEVICE_LOST', 'device.tensor: gone'));
});
