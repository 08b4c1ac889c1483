import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { bundle, inChromium } from '../../../tools/conformance/src/chromium.js';
import { serveSite } from '../../../tools/conformance/src/site.js';

const FOLDER = fileURLToPath(new URL('../../../tools/conformance', import.meta.url));
const KINDS = ['canvas', 'offscreen', 'bitmap', 'image', 'frame', 'video'];

/** One picture in every kind of source, and a tally of each way that bytes could pass through a script. */
const PAGE = `
  import { createDevice, reference } from '@visionops/core';
  import { webgpu } from '@visionops/webgpu';
  import { fromPixels, pixelMapping, toPixels } from '../../packages/io/dist/index.js';

  const [width, height] = [150, 70];
  // Smooth, since a video keeps its colours at half the resolution.
  const colourAt = (x, y) => [20 + x, 20 + 3 * y, 220 - x, 255];
  const level = (i) => colourAt((i >> 2) % width, Math.floor(i / 4 / width))[i % 4];
  const pixels = new ImageData(new Uint8ClampedArray(4 * width * height).map((_, i) => level(i)), width);
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const offscreen = new OffscreenCanvas(width, height);
  for (const each of [canvas, offscreen]) each.getContext('2d').putImageData(pixels, 0, 0);
  // Its size on the page is not its size in pixels.
  const image = Object.assign(new Image(10, 10), { src: canvas.toDataURL() });
  await image.decode();
  const video = Object.assign(document.createElement('video'), { muted: true, srcObject: canvas.captureStream() });
  const playing = video.play();
  canvas.getContext('2d').putImageData(pixels, 0, 0);
  await playing;
  const frame = new VideoFrame(canvas, { timestamp: 0 });
  const sources = { canvas, offscreen, bitmap: await createImageBitmap(canvas), image, frame, video };

  const tally = { canvasReads: 0, mappings: 0, imports: 0, largestWrite: 0 };
  function watch({ prototype }, method, note) {
    const original = prototype[method];
    prototype[method] = function (...args) {
      note(...args);
      return original.apply(this, args);
    };
  }
  for (const kind of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D])
    watch(kind, 'getImageData', () => tally.canvasReads++);
  watch(GPUBuffer, 'mapAsync', () => tally.mappings++);
  watch(GPUQueue, 'copyExternalImageToTexture', () => tally.imports++);
  watch(GPUQueue, 'writeBuffer', (buffer, offset, data, from, length = data.length) => {
    tally.largestWrite = Math.max(tally.largestWrite, length * data.BYTES_PER_ELEMENT);
  });

  const host = await createDevice();
  const refusal = (device, source, options) => {
    try {
      return fromPixels(device, source, options) && 'accepted';
    } catch ({ code, message }) {
      return code + ' ' + message;
    }
  };
  const largestError = async (x, y) => {
    const [got, expected] = await Promise.all([x.read(), y.read()]);
    if (String(x.shape) !== String(y.shape)) return Infinity;
    return got.reduce((most, value, i) => Math.max(most, Math.abs(value - expected[i])), 0);
  };`;

test.for([
  { backend: 'webgpu', gpuVideo: true, throughCanvas: [] },
  { backend: 'webgpu', gpuVideo: false, throughCanvas: ['frame', 'video'] },
  { backend: 'reference', gpuVideo: false, throughCanvas: KINDS },
])(
  "$backend takes a browser's images, and reads only $throughCanvas on the host",
  async ({ backend, gpuVideo, throughCanvas }, context) => {
    const script = `${PAGE}
    const device = await createDevice(${backend}());
    const variants = [
      { channels: 'RGBA' },
      { crop: { left: 71, top: 9, width: 65, height: 40 }, layout: 'NHWC' },
      { size: 32, fit: 'letterbox', background: 114 },
    ].map((options) => ({ ...options, std: 1 / 255 }));
    const outcomes = {};
    for (const [kind, source] of Object.entries(sources)) {
      for (const key in tally) tally[key] = 0;
      const tensors = variants.map((options) => fromPixels(device, source, options));
      await new Promise(setTimeout);
      const seen = { ...tally };
      const errors = await Promise.all(tensors.map((x, i) => largestError(x, fromPixels(host, pixels, variants[i]))));
      outcomes[kind] = { ...seen, errors, content: pixelMapping(source, variants[2]).content };
    }

    const panorama = new OffscreenCanvas(8200, 2);
    const ends = new Uint8ClampedArray(4 * 8200 * 2).map((_, i) => (i % 4 === 3 ? 255 : i % 251));
    panorama.getContext('2d').putImageData(new ImageData(ends, 8200), 0, 0);
    const [{ data }] = await toPixels(fromPixels(device, panorama));
    const batch = fromPixels(device, [frame, pixels, image]);
    export default {
      outcomes,
      keepsPanorama: data.every((byte, i) => byte === ends[i]),
      batchError: await largestError(batch, fromPixels(host, [pixels, pixels, pixels])),
    };`;
    const { outcomes, ...others } = await inChromium(context, await bundle(script, FOLDER), {
      webgpu: true,
      gpuVideo,
    });
    expect(others).toEqual({ keepsPanorama: true, batchError: 0 });
    expect(Object.keys(outcomes)).toEqual(KINDS);
    for (const kind of KINDS) {
      const { largestWrite, errors, ...outcome } = outcomes[kind];
      expect(outcome, kind).toEqual({
        canvasReads: throughCanvas.includes(kind) ? 3 : 0,
        imports: backend === 'webgpu' ? 3 : 0,
        mappings: 0,
        content: { left: 0, top: 8, width: 32, height: 15 },
      });
      // A stream may go through YUV.
      expect(Math.max(...errors), kind).toBeLessThanOrEqual(kind === 'video' ? 4 : 2e-4);
      // Tables and uniforms are smaller than this, and the smallest part of the picture has 10,400 bytes.
      expect(largestWrite > 4096, kind).toBe(backend === 'webgpu' && throughCanvas.includes(kind));
    }
  },
);

test.for(['webgpu', 'reference'])('%s says why an image has no pixels for it', async (backend, context) => {
  const body = '<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4"/>';
  const elsewhere = await serveSite({}, { answer: () => ({ body, type: 'image/svg+xml' }) });
  context.onTestFinished(elsewhere.close);
  const script = `${PAGE}
    const device = await createDevice(${backend}());
    const foreign = Object.assign(new Image(), { src: ${JSON.stringify(new URL('/a.svg', elsewhere.url))} });
    await foreign.decode();
    frame.close();
    sources.bitmap.close();
    const unusable = [new Image(), document.createElement('video'), new OffscreenCanvas(0, 4), frame, sources.bitmap, foreign];
    export default [
      ...unusable.map((source) => refusal(device, source)),
      refusal(device, canvas, { format: 'BGR' }),
      device.memory().tensors,
      await largestError(fromPixels(device, canvas), fromPixels(host, pixels)),
    ];`;
  expect(await inChromium(context, await bundle(script, FOLDER), { webgpu: true })).toEqual([
    ...[
      /^INVALID_ARGUMENT fromPixels: the HTMLImageElement .*decode\(\)/,
      /^INVALID_ARGUMENT .*HTMLVideoElement .*loadeddata/,
      /^INVALID_ARGUMENT .*OffscreenCanvas .*is 0/,
      /^INVALID_ARGUMENT .*VideoFrame .*closed/,
      /^INVALID_ARGUMENT .*ImageBitmap .*closed/,
      /^INVALID_ARGUMENT .*another origin/,
      /^INVALID_OPTION .*format must be 'RGBA'/,
    ].map((pattern) => expect.stringMatching(pattern)),
    0,
    0,
  ]);
});
