import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { inChromium } from '../../../tools/conformance/src/chromium.js';

const folder = fileURLToPath(new URL('../../', import.meta.url));
const imports = {
  '@visionops/core': '/core/dist/index.js',
  '@visionops/core/operator': '/core/dist/operator/index.js',
  '@visionops/core/convolution': '/core/dist/convolution/index.js',
  '@visionops/core/plugin': '/core/dist/plugin.js',
  '@visionops/core/primitives': '/core/dist/primitives/index.js',
  '@visionops/core/recording': '/core/dist/recording.js',
  '@visionops/io': '/io/dist/index.js',
};

test('fetched files, a canvas and a Float16Array work in Chromium, with no bundler', async (context) => {
  const script = `
    import { createDevice } from '@visionops/core';
    import * as io from '@visionops/io';

    const device = await createDevice();
    const fetched = async (name) => (await fetch('/io/fixtures/' + name)).arrayBuffer();
    const digest = async (bytes) => String(new Uint8Array(await crypto.subtle.digest('SHA-256', bytes)));
    const values = async (tensor) => [...(await tensor.read())];

    const [native, ramp] = [await fetched('native.safetensors'), await fetched('npy/int64.npy')];
    const { metadata } = io.inspectSafetensors(native);
    const resaved = await io.saveSafetensors(io.loadSafetensors(device, native), { metadata });
    const reordered = await io.saveNpy(io.loadNpy(device, await fetched('npy/big-endian-fortran.npy')));

    const canvas = new OffscreenCanvas(2, 1).getContext('2d');
    canvas.fillStyle = '#f00';
    canvas.fillRect(0, 0, 1, 1);
    const x = io.fromPixels(device, canvas.getImageData(0, 0, 2, 1), { mean: 0.5, std: 0.5 });
    const [{ data, width, height }] = await io.toPixels(x, { mean: 0.5, std: 0.5, channels: 'BGR' });
    canvas.putImageData(new ImageData(data, width, height), 0, 0);

    const half = { type: 'float16', dims: [1], data: Float16Array.of(1.5) };
    const pickle = fetched('other/checkpoint.pt').then((bytes) => io.loadSafetensors(device, bytes));
    export default {
      refusal: await pickle.catch(({ code, message }) => code + ' ' + message),
      sameSafetensors: (await digest(resaved)) === (await digest(native)),
      sameNpy: (await digest(reordered)) === (await digest(ramp)),
      x: await values(x),
      drawn: [...canvas.getImageData(0, 0, 2, 1).data],
      half: await values(io.fromOnnx(device, half, { dtype: 'float32' })),
    };`;
  expect(await inChromium(context, script, { imports, folder })).toEqual({
    refusal: expect.stringMatching(/^INVALID_ARGUMENT .*a PyTorch checkpoint/),
    sameSafetensors: true,
    sameNpy: true,
    x: [1, -1, -1, -1, -1, -1],
    drawn: [0, 0, 255, 255, 0, 0, 0, 255],
    half: [1.5],
  });
});
