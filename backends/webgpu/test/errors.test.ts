import { conv2d, conv2dBackward } from '@visionops/conv2d';
import { createDevice } from '@visionops/core';
import { roiAlignBackward, roiPool } from '@visionops/roi-pooling';
import { temporalShift } from '@visionops/temporal-shift';
import { gpuBufferOf, gpuDeviceOf, webgpu } from '@visionops/webgpu';
import { conv2dKernel } from '@visionops/webgpu/conv2d';
import { webgpu as bare } from '@visionops/webgpu/runtime';
import { expect } from 'vitest';
import { findGpu } from '../dist/runtime/gpu-node.js';
import { coded, filled, intercept, test, thrownBy } from './support.js';

const PIXEL = [1, 1, 1, 1];

test.for([
  [{ devise: 1 }, /devise.*device/],
  [{ device: {} }, /device must be a GPUDevice/],
  [{ powerPreference: 'fast' }, /powerPreference must be .*'low-power'/],
] as const)('refuses the options %j', ([options, message]) => {
  expect(thrownBy(() => webgpu(options as never))).toMatchObject(coded('INVALID_OPTION', message));
});

test('refuses a power preference for a device that exists', ({ gpu }) => {
  expect(thrownBy(() => webgpu({ device: gpu, powerPreference: 'low-power' }))).toMatchObject(
    coded('INVALID_OPTION', /not both/),
  );
});

test.for(['float64', 'int64'] as const)('%s is NO_KERNEL', (dtype, { device }) => {
  const x = device.zeros(PIXEL, dtype);
  expect(thrownBy(() => conv2d(x, x))).toMatchObject(
    coded('NO_KERNEL', new RegExp(`^conv2d: .*WebGPU has no ${dtype}; cpu-native has`)),
  );
});

test('the bare runtime runs only the kernels that it is given', async ({ gpu }) => {
  const device = await createDevice(bare({ device: gpu }));
  const x = filled(device, PIXEL, 3);
  expect(thrownBy(() => conv2d(x, x))).toMatchObject(coded('NO_KERNEL', /no kernel for conv2d@1/));
  device.register(conv2dKernel);
  expect([...(await conv2d(x, x).read())]).toEqual([9]);
  expect(thrownBy(() => temporalShift(x, { segments: 1 }))).toMatchObject({ code: 'NO_KERNEL' });
  await device.close();
});

test('a tensor, a result or a packed weight past the binding limit is TOO_LARGE', async ({ device }) => {
  const past = (what: string, bytes: number) =>
    coded('TOO_LARGE', new RegExp(`${what} takes ${bytes} bytes, .* limit of 134217728$`));
  expect(device.info.maxTensorBytes).toBe(2 ** 27);
  expect(thrownBy(() => device.zeros([2 ** 25 + 1]))).toMatchObject(past('the tensor', 2 ** 27 + 4));

  const [x, weight] = [filled(device, [1, 1, 1024, 1024]), filled(device, [64, 1, 1, 1])];
  expect(thrownBy(() => conv2d(x, weight))).toMatchObject(past('the tensor', 2 ** 28));

  // One input and one output are each padded to four.
  const long = device.zeros([1, 1, 2048, 2048]);
  expect(thrownBy(() => conv2d(long, long))).toMatchObject(past('the packed weight', 2 ** 28));
  expect(device.memory().tensors).toBe(3);
  await device.idle();
});

test("a device of the backend's own has the adapter's limits", async ({ gpu: _ }) => {
  const device = await createDevice(webgpu());
  const { limits, features } = await (await findGpu()).requestAdapter({
    powerPreference: 'high-performance',
  });
  expect(gpuDeviceOf(device).limits.maxStorageBufferBindingSize).toBe(limits.maxStorageBufferBindingSize);
  expect(gpuDeviceOf(device).limits.maxBufferSize).toBe(limits.maxBufferSize);
  expect(gpuDeviceOf(device).features.has('shader-f16')).toBe(features.has('shader-f16'));
  await device.close();
});

test('a validation error rejects all that follows from it, and nothing else', async ({ device }) => {
  const [x, weight] = [filled(device, PIXEL, 2), filled(device, PIXEL, 3)];
  gpuBufferOf(x).destroy();
  const y = conv2d(x, weight);
  const invalid = coded('INVALID_ARGUMENT', /WebGPU validation error: .*destroyed/s);
  await expect(y.read()).rejects.toMatchObject(invalid);
  await expect(conv2d(y, weight).read()).rejects.toMatchObject(invalid);
  await expect((await y.to(device)).read()).rejects.toMatchObject(invalid);
  await expect(device.idle()).rejects.toMatchObject(invalid);

  // The weight was packed in the submission that failed.
  expect([...(await conv2d(weight, weight).read())]).toEqual([9]);
  await device.idle();
});

test('an invalid tensor recovers when it is overwritten, but not when it is added to', async ({ device }) => {
  const [broken, two] = [filled(device, PIXEL), filled(device, PIXEL, 2)];
  gpuBufferOf(broken).destroy();
  const [first, second] = [conv2d(broken, two), conv2d(broken, two)];
  await expect(device.idle()).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });

  const saved = { dy: two, x: two, weight: two };
  conv2dBackward(saved, { x: { add: first } });
  await expect(first.read()).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  conv2dBackward(saved, { x: { write: first } });
  second.write([7]);
  expect([...(await first.read()), ...(await second.read())]).toEqual([4, 7]);
});

test('a shader that does not compile rejects the read', async ({ gpu, device }) => {
  intercept(gpu, 'createShaderModule', (create, { code }) => create({ code: `${code} nonsense` }));
  const x = filled(device, PIXEL);
  await expect(conv2d(x, x).read()).rejects.toMatchObject(coded('INVALID_ARGUMENT', /WGSL/));
});

test('an exception while commands are recorded rejects the read', async ({ gpu, device }) => {
  intercept(gpu, 'createBindGroup', () => {
    throw new TypeError('not a binding');
  });
  const x = filled(device, PIXEL);
  await expect(conv2d(x, x).read()).rejects.toMatchObject(coded('INVALID_ARGUMENT', /not a binding/));
});

test('a buffer that cannot be made invalidates only what needs it, and is not reused', async ({
  gpu,
  device,
}) => {
  // No test may really use up the machine's memory, so an invalid buffer is made, and reported as that.
  let scarce = true;
  const refused = new Set<string>();
  const filters: string[] = [];
  intercept(gpu, 'createBuffer', (create, descriptor) => {
    if (!scarce || descriptor.size < 2 ** 16) return create(descriptor);
    refused.add('out-of-memory');
    gpu.pushErrorScope('validation');
    const invalid = create({ ...descriptor, usage: descriptor.usage | 0x3 });
    gpu.popErrorScope();
    return Object.defineProperty(invalid, 'usage', { value: descriptor.usage });
  });
  intercept(gpu, 'pushErrorScope', (push, filter) => filters.push(filter) && push(filter));
  intercept(gpu, 'popErrorScope', (pop) => {
    const popped = pop();
    return refused.delete(filters.pop()) ? Promise.resolve({ message: 'no room' }) : popped;
  });

  const [x, weight] = [filled(device, [1, 1, 32, 32], 2), filled(device, [256, 1, 1, 1], 3)];
  const two = filled(device, PIXEL, 2);
  const [before, y, after] = [conv2d(two, two), conv2d(x, weight), conv2d(two, two)];
  expect([...(await before.read()), ...(await after.read())]).toEqual([4, 4]);
  const exhausted = coded('OUT_OF_MEMORY', /no room/);
  await expect(conv2d(y, weight.reshape([1, 256, 1, 1])).read()).rejects.toMatchObject(exhausted);
  await expect(filled(device, [2 ** 16]).read()).rejects.toMatchObject(exhausted);
  await expect(device.idle()).rejects.toMatchObject(exhausted);

  scarce = false;
  y.dispose();
  expect(new Set(await conv2d(x, weight).read())).toEqual(new Set([6]));
});

test('a lost device rejects reads, pending or later, and still closes', async ({ gpu, device }) => {
  const x = filled(device, PIXEL, 2);
  const pending = conv2d(x, x).read();
  gpu.destroy();
  const lost = coded('DEVICE_LOST', /was lost .*create a new one/s);
  await expect(pending).rejects.toMatchObject(lost);
  await expect(x.read()).rejects.toMatchObject(lost);
  await expect(conv2d(filled(device, [1, 1, 2, 2]), x).read()).rejects.toMatchObject(lost);
  await expect(device.idle()).rejects.toMatchObject(lost);
  await device.close();
});

test('a bin or a sum of more than 65,535 terms is whole', async ({ device }) => {
  const side = 300;
  const ramp = Float32Array.from({ length: side * side }, (_, i) => i);
  const rois = device.tensor([0, 0, 0, side, side], [1, 5]);
  const options = { outputSize: 1, inputShape: [1, 1, side, side] };
  const sum = (values: Float32Array) => values.reduce((a, b) => a + b);
  const calls = [
    [() => roiPool(device.tensor(ramp, options.inputShape), rois, { outputSize: 1 }), side * side - 1],
    [() => roiAlignBackward({ dy: filled(device, PIXEL, 5), rois }, { x: 'new' }, options).x, 5],
    [() => conv2d(filled(device, options.inputShape), filled(device, options.inputShape)), side * side],
  ] as const;
  for (const [call, expected] of calls) expect(sum(await call().read())).toBeCloseTo(expected, 3);
});
