import { conv2d, conv2dBackward } from '@visionops/conv2d';
import { createDevice } from '@visionops/core';
import { fromGpuBuffer, gpuBufferOf, gpuDeviceOf, webgpu } from '@visionops/webgpu';
import { expect } from 'vitest';
import { callsOf, coded, filled, plainGpuDevice, test, thrownBy } from './support.js';

const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [0x1, 0x4, 0x8, 0x80];
const PIXEL = [1, 1, 1, 1];
const PAIR = [1, 1, 1, 2];

function put(gpu: GPUDevice, buffer: GPUBuffer, ...values: number[]) {
  gpu.queue.writeBuffer(buffer, 0, Float32Array.from(values));
  return buffer;
}

function holding(gpu: GPUDevice, ...values: number[]) {
  return put(
    gpu,
    gpu.createBuffer({ size: 4 * values.length, usage: STORAGE | COPY_SRC | COPY_DST }),
    ...values,
  );
}

/** Submits its copy before it returns, as other code would. Gives the error's message if that fails. */
async function peek(gpu: GPUDevice, buffer: GPUBuffer, count: number) {
  const staging = gpu.createBuffer({ size: 4 * count, usage: MAP_READ | COPY_DST });
  gpu.pushErrorScope('validation');
  const encoder = gpu.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, staging.size);
  gpu.queue.submit([encoder.finish()]);
  const [error] = await Promise.all([gpu.popErrorScope(), staging.mapAsync(MAP_READ)]);
  return error?.message ?? [...new Float32Array(staging.getMappedRange())];
}

test("closing leaves a caller's device and buffers alive, and destroys its own", async ({ gpu, device }) => {
  expect(gpuDeviceOf(device)).toBe(gpu);
  const [theirs, ours] = [holding(gpu, 5), gpuBufferOf(filled(device, PIXEL))];
  fromGpuBuffer(device, theirs, PIXEL);
  await device.close();
  expect(await peek(gpu, theirs, 1)).toEqual([5]);
  expect(await peek(gpu, ours, 1)).toMatch(/destroyed/);

  const owner = await createDevice(webgpu());
  const { lost } = gpuDeviceOf(owner);
  await owner.close();
  expect((await lost).reason).toBe('destroyed');
});

test('a wrapped buffer is the tensor itself, and is neither pooled nor destroyed', async ({
  gpu,
  device,
}) => {
  const buffer = holding(gpu, 1, 2, 99);
  const x = fromGpuBuffer(device, buffer, PAIR);
  expect(gpuBufferOf(x)).toBe(buffer);
  x.write([3, 4]);
  x.dispose();
  expect(gpuBufferOf(filled(device, PAIR, 7))).not.toBe(buffer);
  expect(await peek(gpu, buffer, 3)).toEqual([3, 4, 99]);
});

test('a call on a wrapped buffer takes its place in the GPU queue before it returns', async ({
  gpu,
  device,
}) => {
  const [input, output, weight] = [holding(gpu, 1, 2), holding(gpu, 10, 20), filled(device, PIXEL, 3)];
  const x = fromGpuBuffer(device, input, PAIR);
  const y = conv2d(x, weight);
  put(gpu, input, 5, 6);
  const later = conv2d(x, weight);
  input.destroy();
  conv2dBackward({ dy: y, x: y, weight }, { x: { add: fromGpuBuffer(device, output, PAIR) } });
  expect(await peek(gpu, output, 2)).toEqual([19, 38]);
  expect([...(await y.read()), ...(await later.read())]).toEqual([3, 6, 15, 18]);
});

test('an exposed buffer holds the result at once, and is destroyed with its last handle', async ({
  gpu,
  device,
}) => {
  const y = conv2d(device.tensor([1, 2], PAIR), filled(device, PIXEL, 3));
  const [buffer, flat] = [gpuBufferOf(y), y.reshape([2])];
  expect(await peek(gpu, buffer, 2)).toEqual([3, 6]);
  y.dispose();
  put(gpu, buffer, 8, 9);
  expect([...(await flat.read())]).toEqual([8, 9]);
  flat.dispose();
  expect(await peek(gpu, buffer, 2)).toMatch(/destroyed/);
  expect([...(await filled(device, PAIR, 4).read())]).toEqual([4, 4]);
});

test('a weight is packed once, but at every call once its buffer is shared', async ({ gpu, device }) => {
  const dispatches = callsOf(gpu, 'createBindGroup');
  const x = filled(device, PIXEL, 2);
  const run = async (weight) => [(await conv2d(x, weight).read())[0], dispatches.splice(0).length];
  const own = filled(device, PIXEL, 3);
  expect([await run(own), await run(own)]).toEqual([
    [6, 2],
    [6, 1],
  ]);
  for (const weight of [own, fromGpuBuffer(device, holding(gpu, 0), PIXEL)]) {
    const buffer = gpuBufferOf(weight);
    for (const value of [4, 5]) {
      put(gpu, buffer, value);
      expect(await run(weight)).toEqual([2 * value, 2]);
    }
  }
});

test("a caller's own error scope catches the caller's errors alone", async ({ gpu, device }) => {
  const x = filled(device, PIXEL, 2);
  gpu.pushErrorScope('validation');
  const y = conv2d(x, x);
  gpu.createBuffer({ size: 4, usage: MAP_READ | STORAGE });
  expect([...(await y.read())]).toEqual([4]);
  expect((await gpu.popErrorScope())?.message).toMatch(/usage/i);
});

test('what cannot be shared is refused, with the reason', async ({ gpu, device }) => {
  const [buffer, cpu, disposed] = [holding(gpu, 1), await createDevice(), filled(device, PIXEL)];
  disposed.dispose();
  const lookalike = { size: 4, usage: buffer.usage, mapAsync() {} } as never;
  const cases = [
    [
      () => fromGpuBuffer(device, new Float32Array(1) as never, [1]),
      'INVALID_ARGUMENT',
      /must be a GPUBuffer/,
    ],
    [() => fromGpuBuffer(device, lookalike, [1]), 'INVALID_ARGUMENT', /must be a GPUBuffer/],
    [
      () => fromGpuBuffer(device, gpu.createBuffer({ size: 4, usage: STORAGE }), [1]),
      'INVALID_ARGUMENT',
      /STORAGE, COPY_SRC and COPY_DST/,
    ],
    [() => fromGpuBuffer(device, buffer, [3], 'float16'), 'SHAPE_MISMATCH', /8 bytes for shape \[3\], got 4/],
    [() => fromGpuBuffer(device, buffer, [2 ** 26]), 'TOO_LARGE', /268435456 bytes/],
    [() => fromGpuBuffer(cpu, buffer, [1]), 'DEVICE_MISMATCH', /^fromGpuBuffer: .*got 'reference'/],
    [() => gpuBufferOf(cpu.zeros([1])), 'DEVICE_MISMATCH', /^gpuBufferOf: .*got 'reference'/],
    [() => gpuBufferOf(disposed), 'DISPOSED', /disposed/],
  ] as const;
  for (const [call, code, message] of cases) expect(thrownBy(call)).toMatchObject(coded(code, message));
  expect(device.memory().tensors).toBe(0);
});

test("another device's buffer, or one buffer as input and target, rejects the read", async ({
  gpu,
  device,
}) => {
  const other = await plainGpuDevice();
  const invalid = { code: 'INVALID_ARGUMENT' };
  await expect(fromGpuBuffer(device, holding(other, 1), PIXEL).read()).rejects.toMatchObject(invalid);
  other.destroy();

  const [buffer, one] = [holding(gpu, 1), filled(device, PIXEL)];
  const [dy, target] = [0, 1].map(() => fromGpuBuffer(device, buffer, PIXEL));
  conv2dBackward({ dy, x: one, weight: one }, { x: { write: target } });
  await expect(target.read()).rejects.toMatchObject(invalid);
});
