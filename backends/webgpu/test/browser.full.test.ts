import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { conv2d } from '@visionops/conv2d';
import { createDevice } from '@visionops/core';
import { deformableConv2d } from '@visionops/deformable-conv';
import { expect, test } from 'vitest';
import { bundle, inChromium } from '../../../tools/conformance/src/chromium.js';
import { expectClose } from '../../../tools/conformance/src/compare.js';
import { download, upload } from '../../../tools/conformance/src/execute.js';
import { generate, host } from '../../../tools/conformance/src/host.js';
import { examplesIn, needsBrowser, WEBGPU_README } from '../../../tools/examples/test/markdown.js';
import { convolutionModel } from './onnx.js';

const PACKAGE = fileURLToPath(new URL('..', import.meta.url));

const IMPORTS = `
  import { conv2d } from '@visionops/conv2d';
  import { createDevice } from '@visionops/core';
  import { deformableConv2d } from '@visionops/deformable-conv';
  import { fromGpuBuffer, gpuBufferOf, webgpu } from '@visionops/webgpu';`;

test('a browser without WebGPU or an adapter gets the remedy', async (context) => {
  const script = `${IMPORTS}
    const failureWith = (gpu) => {
      Object.defineProperty(navigator, 'gpu', { value: gpu, configurable: true });
      return createDevice(webgpu()).catch(({ code, message }) => code + ' ' + message);
    };
    export default [await failureWith(undefined), await failureWith({ requestAdapter: async () => null })];`;
  expect(await inChromium(context, await bundle(script, PACKAGE))).toEqual([
    expect.stringMatching(/^BACKEND_UNAVAILABLE .*navigator.gpu is missing.*https or localhost$/),
    expect.stringMatching(/^BACKEND_UNAVAILABLE .*no adapter.*hardware acceleration/),
  ]);
});

test("it runs in a worker, and reports the browser's errors and device loss", async (context) => {
  const inWorker = `${IMPORTS}
    import { gpuDeviceOf } from '@visionops/webgpu';
    const outcome = (tensor) => tensor.read().then(([value]) => value, ({ code }) => code);
    async function main() {
      const device = await createDevice(webgpu());
      const [x, broken] = [3, 4].map((value) => device.tensor([value], [1, 1, 1, 1]));
      gpuBufferOf(broken).destroy();
      const outcomes = [await outcome(conv2d(broken, x)), await outcome(conv2d(x, x))];
      gpuDeviceOf(device).destroy();
      return [...outcomes, await outcome(conv2d(x, x))];
    }
    main().catch(String).then(postMessage);`;
  const script = `
    const source = new Blob([${JSON.stringify(await bundle(inWorker, PACKAGE))}], { type: 'text/javascript' });
    const worker = new Worker(URL.createObjectURL(source), { type: 'module' });
    export default await new Promise((resolve) => worker.addEventListener('message', ({ data }) => resolve(data)));`;
  expect(await inChromium(context, script, { webgpu: true })).toEqual(['INVALID_ARGUMENT', 9, 'DEVICE_LOST']);
});

test('a page may upload from a resizable buffer, and forget its tensors', async (context) => {
  const script = `${IMPORTS}
    const device = await createDevice(webgpu());
    const values = new Float32Array(new ArrayBuffer(8, { maxByteLength: 16 })).fill(3);
    const read = [...(await device.tensor(values, [2]).read())];
    for (let i = 0; i < 128; i++) {
      device.zeros([2 ** 21]);
      await device.idle();
    }
    export default { read, peakMiB: device.memory().peakBytes / 2 ** 20 };`;
  const { read, peakMiB } = await inChromium(context, await bundle(script, PACKAGE, true), { webgpu: true });
  expect(read).toEqual([3, 3]);
  expect(peakMiB).toBeLessThan(512);
});

test("the README's onnxruntime-web example hands tensors both ways with no readback", async (context) => {
  const shape = [1, 8, 10, 12];
  const waves = (sizes: number[], pace: number) =>
    generate({ shape: sizes, dtype: 'float32' }, (i) => Math.sin(pace * i));
  const inputs = { x: waves(shape, 1), offset: waves([1, 18, 10, 12], 2), weight: waves([8, 8, 3, 3], 3) };
  const [example, ...others] = examplesIn(WEBGPU_README).filter(needsBrowser);
  expect(others).toEqual([]);
  const script = `${IMPORTS}
    const ort = await import(location.origin + '/ort.webgpu.bundle.min.mjs');
    const backboneModel = new Uint8Array([${convolutionModel()}]);
    const headModel = backboneModel.slice();
    const [pixels, offsets, filters] = ${JSON.stringify(Object.values(inputs).map(({ data }) => [...data]))};
    const headInputs = { w: new ort.Tensor('float32', filters, [${inputs.weight.shape}]) };
    const backboneInputs = { ...headInputs, x: new ort.Tensor('float32', pixels, [${shape}]) };

    let readbacks = 0;
    const { mapAsync } = GPUBuffer.prototype;
    GPUBuffer.prototype.mapAsync = function (mode, ...rest) {
      if (mode === GPUMapMode.READ) readbacks++;
      return mapAsync.call(this, mode, ...rest);
    };

    ${example}
    const between = readbacks;
    export default { values: [...(await result.y.getData())], readbacks: [between, readbacks] };`;
  const folder = dirname(fileURLToPath(import.meta.resolve('onnxruntime-web/webgpu')));
  const { values, readbacks } = (await inChromium(context, await bundle(script, PACKAGE), {
    webgpu: true,
    folder,
  })) as Record<string, number[]>;

  const cpu = await createDevice();
  const [x, offset, weight] = Object.values(inputs).map((input) => upload(cpu, input));
  const same = { padding: 1 };
  const expected = conv2d(deformableConv2d(conv2d(x, weight, same), offset, weight, same), weight, same);
  expectClose('conv2d', 'y', host(shape, 'float32', values), await download(expected));
  expect(readbacks).toEqual([0, 1]);
});
