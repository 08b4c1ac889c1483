/** A compiled function and a model, as seen at the GPUDevice. */
import { compile } from '@visionops/compile';
import { conv2d } from '@visionops/conv2d';
import { createDevice, type Device } from '@visionops/core';
import { fromGpuBuffer, gpuBufferOf, gpuDeviceOf, webgpu } from '@visionops/webgpu';
import { layerKernels } from '@visionops/webgpu/layers';
import { webgpu as bare } from '@visionops/webgpu/runtime';
import { expect, onTestFinished } from 'vitest';
import { randomGraph } from '../../../packages/compile/test/random-graphs.js';
import { expectClose, noise, take } from '../../../packages/compile/test/support.js';
import { loadOnnx } from '../../../packages/onnx/dist/index.js';
import { longs, model, node } from '../../../packages/onnx/test/build.js';
import { LAYERS } from '../../../tools/conformance/src/layers/call.js';
import { callsOf, coded, dispatchesOn, filled, intercept, passPrototype, test } from './support.js';

const { add, concat, maxPool2d, mul, relu, softmax, sub, sum, tanh } = LAYERS;

function network(device: Device) {
  const weight = noise(device, [8, 8, 3, 3], { low: -0.2, high: 0.2 });
  const layer = (x) => tanh(conv2d(x, weight, { padding: 1 }));
  const fn = ({ x }) => {
    const deep = layer(layer(layer(layer(x))));
    return {
      y: softmax(maxPool2d(concat([deep, relu(layer(deep))], { axis: 1 }), { kernelSize: 2 }), { axis: 1 }),
    };
  };
  return { fn, x: noise(device, [2, 8, 10, 10]) };
}

test('a replay is one submission, which makes no pipeline, buffer or bind group', async ({ gpu, device }) => {
  const { fn, x } = network(device);
  const compiled = compile(fn);
  const expected = await take(device.scope(() => fn({ x })));
  for (let i = 0; i < 2; i++) await take(compiled({ x }));

  const made = ['createComputePipeline', 'createBuffer', 'createBindGroup'].map((name) => callsOf(gpu, name));
  const [submissions, dispatches] = [callsOf(gpu.queue, 'submit'), dispatchesOn(gpu)];
  expectClose(await take(compiled({ x })), expected, 1e-5);
  expect(made).toEqual([[], [], []]);
  expect(submissions.length).toBe(1);
  expect(dispatches.length).toBeGreaterThan(6);
});

test('prepare compiles all pipelines side by side, and the first run none', async ({ gpu, device }) => {
  const { fn, x } = network(device);
  const blocking = callsOf(gpu, 'createComputePipeline');
  let [started, finished, mostAtOnce] = [0, 0, 0];
  intercept(gpu, 'createComputePipelineAsync', (create, descriptor) => {
    mostAtOnce = Math.max(mostAtOnce, ++started - finished);
    return create(descriptor).finally(() => finished++);
  });
  const compiled = compile(fn);
  await compiled.prepare({ x });
  expect(started).toBeGreaterThan(4);
  expect([finished, mostAtOnce]).toEqual([started, started]);
  await take(compiled({ x }));
  expect(blocking).toEqual([]);
});

test("profile reads the GPU's clock where it has one, and does not wait between steps", async ({
  gpu: _,
}) => {
  const device = await createDevice(webgpu());
  const { fn, x } = network(device);
  const compiled = compile(fn);
  await take(compiled({ x }));
  const submissions = callsOf(gpuDeviceOf(device).queue, 'submit');
  const steps = await compiled.profile({ x });
  expect(submissions.length).toBe(1);
  expect(steps.length).toBeGreaterThan(6);
  for (const { milliseconds } of steps) expect(milliseconds).toBeGreaterThan(0);
  await device.close();
});

test('profile leaves no pass empty, which Metal would not stamp', async ({ gpu: _ }) => {
  const device = await createDevice(webgpu());
  const prototype = passPrototype(gpuDeviceOf(device));
  const [busy, areBusy] = [new Set(), [] as boolean[]];
  const { dispatchWorkgroups, end } = prototype;
  onTestFinished(() => void Object.assign(prototype, { dispatchWorkgroups, end }));
  prototype.dispatchWorkgroups = function (...grid) {
    busy.add(this);
    dispatchWorkgroups.apply(this, grid);
  };
  prototype.end = function () {
    areBusy.push(busy.has(this));
    end.call(this);
  };
  await compile(({ x }) => ({ y: relu(x) })).profile({ x: filled(device, [3]) });
  expect(areBusy).toEqual([true, true]);
  await device.close();
});

test('close rejects a prepare that is under way, and lets a profile finish', async ({ gpu: _ }) => {
  const device = await createDevice(webgpu());
  const x = filled(device, [3]);
  const profiling = compile(({ x }) => ({ y: relu(x) })).profile({ x });
  const closing = new Promise((resolve) =>
    intercept(gpuDeviceOf(device), 'createComputePipelineAsync', (create, descriptor) => {
      queueMicrotask(() => resolve(device.close()));
      return create(descriptor);
    }),
  );
  await expect(compile(({ x }) => ({ y: tanh(x) })).prepare({ x })).rejects.toMatchObject({
    code: 'DISPOSED',
  });
  expect(await profiling).toMatchObject([{ kernel: 'map@1' }]);
  await closing;
});

test('a packed weight that a first run cannot have affects no other call', async ({ gpu, device }) => {
  const [weight, x] = [device.zeros([512, 512, 1, 1]), filled(device, [1, 512, 1, 2])];
  const compiled = compile(({ x }) => ({ y: conv2d(x, weight) }));
  await compiled.prepare({ x });
  await device.idle();
  intercept(gpu, 'createBuffer', (create, { size, ...rest }) =>
    create({ ...rest, size: size < 2 ** 20 ? size : 2 ** 40 }),
  );
  const [before, { y }, after] = [relu(x), compiled({ x }), relu(x)];
  await expect(y.read()).rejects.toMatchObject({ name: 'OpError' });
  expect([(await before.read())[0], (await after.read())[0]]).toEqual([1, 1]);
});

test('a shader that fails ahead of the first run rejects its results', async ({ gpu, device }) => {
  intercept(gpu, 'createShaderModule', (create, { code }) => create({ code: `${code} nonsense` }));
  const [compiled, x] = [compile(({ x }) => ({ y: relu(x) })), filled(device, [3])];
  await compiled.prepare({ x });
  await expect(compiled({ x }).y.read()).rejects.toMatchObject(coded('INVALID_ARGUMENT', /WGSL/));
});

test('a graph is one submission though its work is long, its buffers new and large, and its input shared', async ({
  gpu,
  device,
}) => {
  const dispatches = dispatchesOn(gpu, { skip: true });
  const weight = device.zeros([256, 256, 3, 3]);
  const compiled = compile(({ x }) => ({
    y: [1, 2, 3, 4, 5, 6].reduce((y) => conv2d(y, weight, { padding: 1 }), x),
  }));
  const x = fromGpuBuffer(device, gpuBufferOf(device.zeros([1, 256, 64, 64])), [1, 256, 64, 64]);
  await device.idle();
  const submissions = callsOf(gpu.queue, 'submit');
  compiled({ x });
  expect([submissions.length, dispatches.length]).toEqual([1, 13]);
});

test('temporaries need not fit one binding together', async ({ gpu, device }) => {
  dispatchesOn(gpu, { skip: true });
  const weight = device.zeros([96, 96, 1, 1]);
  const layer = (x, residual?) => conv2d(x, weight, { residual });
  const compiled = compile(({ x }) => {
    const first = conv2d(x, device.zeros([96, 1, 1, 1]));
    return { y: sum(layer(layer(first), first), { axis: [2, 3] }) };
  });
  await compiled({ x: device.zeros([1, 1, 512, 512]) }).y.read();
  expect(device.memory().peakBytes).toBeGreaterThan(2 * device.info.maxTensorBytes);
});

test('a chain of elementwise operators is one dispatch, and other numbers in it compile nothing', async ({
  gpu,
  device,
}) => {
  const x = noise(device, [5, 8]);
  const chain =
    (scale: number) =>
    ({ x }) => ({ y: relu(add(mul(tanh(x), scale), x)) });
  const [modules, dispatches] = [callsOf(gpu, 'createShaderModule'), dispatchesOn(gpu)];
  const results = [await take(compile(chain(3))({ x })), await take(compile(chain(-2))({ x }))];
  expect([modules.length, dispatches.length]).toEqual([1, 2]);
  expectClose(results[1], await take(chain(-2)({ x })), 1e-6);
});

test('a fused chain rounds after each operator', async ({ device }) => {
  const compiled = compile(({ a, b }) => ({ sum: sub(add(a, b), a), product: sub(mul(b, b), 1) }));
  const { sum, product } = compiled({
    a: filled(device, [1], 2 ** 25),
    b: filled(device, [1], 1 + 2 ** -13),
  });
  expect([...(await sum.read()), ...(await product.read())]).toEqual([0, 2 ** -12]);
});

test('a concatenation of many pieces has one shader, and keeps a bind group for each', async ({
  gpu,
  device,
}) => {
  const pieces = Array.from({ length: 40 }, (_, i) => filled(device, [1], i));
  const compiled = compile((inputs) => ({ y: concat(Object.values(inputs)) }));
  const inputs = Object.fromEntries(pieces.map((piece, i) => [`x${i}`, piece]));
  const modules = callsOf(gpu, 'createShaderModule');
  await take(compiled(inputs));
  expect(modules.length).toBe(1);
  const groups = callsOf(gpu, 'createBindGroup');
  const { y } = compiled({ ...inputs, x7: pieces[8] });
  expect([...(await y.read())]).toEqual(pieces.map((_, i) => (i === 7 ? 8 : i)));
  expect(groups.length).toBe(1);
});

test('a fused chain may read more tensors than a shader can bind', async ({ device }) => {
  const terms = Array.from({ length: 20 }, (_, i) => filled(device, i % 2 ? [3, 4] : [4], i));
  const total = (x) => terms.reduce((y, term) => add(y, mul(term, x)), x);
  const compiled = compile(({ x }) => ({ y: total(x), rows: sum(total(relu(x)), { axis: 1 }) }));
  const { y, rows } = compiled({ x: filled(device, [3, 4], 2) });
  expect([new Set(await y.read()), new Set(await rows.read())]).toEqual([new Set([382]), new Set([4 * 382])]);
});

test('an invalid input rejects a result that it is only a part of', async ({ device }) => {
  const [broken, two] = [filled(device, [4]), filled(device, [4], 2)];
  gpuBufferOf(broken).destroy();
  const invalid = relu(broken);
  await device.idle().catch(() => {});
  const compiled = compile(({ a, b }) => ({ y: concat([tanh(a), relu(b)]) }));
  await expect(compiled({ a: invalid, b: two }).y.read()).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  await expect(concat([invalid, two]).read()).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
  expect((await compiled({ a: two, b: two }).y.read())[7]).toBe(2);
});

test('compiled random graphs give their uncompiled results', async ({ device }) => {
  for (let seed = 0; seed < 8; seed++) {
    const { fn, inputs } = randomGraph(device, seed, 'float32');
    const actual = await take(compile(fn)(inputs));
    const own = Object.entries(fn(inputs)).map(([name, y]) => [name, y.reshape(y.shape)]);
    expectClose(actual, await take(Object.fromEntries(own)), 1e-4, `graph ${seed}`);
  }
});

test('a model computes with int64 indices, and gives them', async ({ device }) => {
  const nodes = [
    node('TopK', 'x k', 'best at'),
    node('Mul', 'at scale', 'y'),
    node('GatherElements', 'x at', 'again'),
  ];
  const initializers = { k: longs([2]), scale: longs([2n ** 40n]) };
  const loaded = await loadOnnx(
    device,
    model({ inputs: { x: [4] }, outputs: 'y again', initializers, nodes }),
  );
  const { y, again } = await loaded.run({ x: device.tensor([1, 5, 2, 7], [4]) });
  expect([...(await y.read()), ...(await again.read())]).toEqual([3n * 2n ** 40n, 2n ** 40n, 7, 5]);
});

test('the bare runtime takes the layers as kernels', async ({ gpu }) => {
  const device = await createDevice(bare({ device: gpu }));
  const x = device.tensor([-1, 2], [2]);
  expect(() => relu(x)).toThrow(/no kernel for map@1/);
  device.register(...layerKernels);
  expect([...(await compile(({ x }) => ({ y: relu(x) }))({ x }).y.read())]).toEqual([0, 2]);
  await device.close();
});
