/** What `fromPixels` and `toPixels` must give on any device. It needs no test runner, so a child process can run it. */
import { deepStrictEqual, ok } from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createDevice, type Device } from '@visionops/core';
import { fromPixels, inspectSafetensors, loadSafetensors, toPixels } from '@visionops/io';

const IMAGENET = { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] };
const FORMATS = ['L', 'LA', 'RGB', 'RGBA', 'BGR', 'BGRA'] as const;

/** It converts in the plain loops that define the results. */
const host = await createDevice();

const file = readFileSync(new URL('../fixtures/resizes.safetensors', import.meta.url));
const stored = loadSafetensors(host, file, { dtype: 'float32' });
const GOLDENS = await Promise.all(
  JSON.parse(inspectSafetensors(file).metadata.cases).map(async ([name, options], i) => {
    const [height, width] = stored[name].shape;
    const image = { data: Uint8Array.from(await stored[name].read()), width, height };
    return { image, options, shape: stored[i].shape, levels: await stored[i].read() };
  }),
);

/** Every byte stands in every channel, if it has 256 pixels. */
export function ramp(width: number, height: number, channels: number, seed = 0) {
  const level = (i: number) => Math.floor(i / channels) * (2 * (i % channels) + 37) + seed;
  return { data: new Uint8Array(width * height * channels).map((_, i) => level(i)), width, height };
}

function withAlpha({ data, width, height }) {
  const rgba = new Uint8Array(4 * width * height).map((_, i) => (i % 4 === 3 ? i : data[i - (i >> 2)]));
  return { data: rgba, width, height };
}

function expectNear(got: ArrayLike<number>, expected: ArrayLike<number>, tolerance: number, label: unknown) {
  deepStrictEqual(got.length, expected.length);
  const error = Math.max(...Array.from(got, (value, i) => Math.abs(value - expected[i])));
  ok(error <= tolerance, `${JSON.stringify(label)} is off by ${error}`);
}

function levelsFor(channels: string) {
  const each = (values: number[]) => Array.from(channels, (_, c) => values[c] ?? 0.5);
  return { mean: each(IMAGENET.mean), std: each(IMAGENET.std) };
}

/** The float32s round the value at which each byte turns into the next, and the values that are no number. */
function nearTies({ mean, std }: ReturnType<typeof levelsFor>) {
  const planes = mean.map((_, c) => {
    const ties = new Float32Array(3 * 256).map(
      (_, i) => ((((((i / 3) | 0) + 80 * c) % 256) + 0.5) / 255 - mean[c]) / std[c],
    );
    const bits = new Int32Array(ties.buffer).map((word, i) => word + (ties[i] === 0 ? 0 : (i % 3) - 1));
    return [...new Float32Array(bits.buffer), NaN, Infinity, -Infinity, 0, 1e30, -1e30];
  });
  return { values: planes.flat(), shape: [1, mean.length, 2, planes[0].length / 2] };
}

export const PIXEL_CHECKS: Record<string, (device: Device) => Promise<void>> = {
  async "resizes are PyTorch's"(device) {
    for (const { image, options, shape, levels } of GOLDENS.filter(({ options }) => !options.like)) {
      const isColour = shape[1] === 3;
      for (const source of isColour ? [image, withAlpha(image)] : [image]) {
        const x = fromPixels(device, source, { ...options, std: 1 / 255 });
        deepStrictEqual(x.shape, shape);
        expectNear(await x.read(), levels, 2e-4, options);
      }
    }
  },

  async "resizes like 'pillow' are Pillow's, byte for byte"(device) {
    for (const { image, options, shape, levels } of GOLDENS.filter(({ options }) => options.like)) {
      const x = fromPixels(device, image, options);
      deepStrictEqual(x.shape, shape);
      expectNear(
        await x.read(),
        levels.map((level) => level / 255),
        1e-6,
        options,
      );
    }
  },

  async 'toPixels resizes as PyTorch does, and then rounds'(device) {
    for (const { image, options, shape, levels } of GOLDENS.filter(
      ({ options }) => options.mode === 'bicubic' && !options.like,
    )) {
      const format = shape[1] === 3 ? 'RGB' : 'L';
      const x = fromPixels(device, image, { channels: format });
      const [picture] = await toPixels(x, { ...options, format });
      const planar = await fromPixels(host, picture, { channels: format, std: 1 / 255 }).read();
      expectNear(
        planar,
        levels.map((level) => Math.min(Math.max(level, 0), 255)),
        0.5002,
        options,
      );
    }
  },

  async 'every format gives the very values of the definition'(device) {
    const variants = [
      { dtype: 'float32', layout: 'NCHW' },
      { dtype: 'float16', layout: 'NHWC' },
    ] as const;
    for (const [i, format] of FORMATS.entries()) {
      for (const [j, channels] of FORMATS.entries()) {
        const options = { format, channels, ...levelsFor(channels), ...variants[(i + j) % 2] };
        const image = ramp(37, 7, format.length);
        const [got, expected] = [device, host].map((each) => fromPixels(each, image, options));
        deepStrictEqual(
          [options, got.shape, await got.read()],
          [options, expected.shape, await expected.read()],
        );
      }
    }
  },

  async 'every format gives the very bytes of the definition, beside each tie too'(device) {
    for (const channels of FORMATS) {
      const { values, shape } = nearTies(levelsFor(channels));
      const tensors = [device, host].map((each) => each.tensor(values, shape));
      for (const format of FORMATS) {
        const options = { format, channels, ...levelsFor(channels) };
        const [got, expected] = await Promise.all(tensors.map((x) => toPixels(x, options)));
        deepStrictEqual([options, got], [options, expected]);
      }
    }
  },

  async 'float64 is exact, with or without kernels for it'(device) {
    const options = { ...IMAGENET, dtype: 'float64' } as const;
    const image = ramp(32, 8, 3);
    const x = fromPixels(device, image, options);
    deepStrictEqual(await x.read(), await fromPixels(host, image, options).read());
    deepStrictEqual([...(await toPixels(x, { ...IMAGENET, format: 'RGB' }))[0].data], [...image.data]);
  },

  async 'a crop takes its own pixels, both ways'(device) {
    const image = ramp(19, 9, 3);
    const crop = { left: 3, top: 2, width: 11, height: 5 };
    const inside = (i: number) => ((2 + Math.floor(i / 33)) * 19 + 3) * 3 + (i % 33);
    const part = {
      data: new Uint8ClampedArray(165).map((_, i) => image.data[inside(i)]),
      width: 11,
      height: 5,
    };
    deepStrictEqual(await fromPixels(device, image, { crop }).read(), await fromPixels(host, part).read());
    deepStrictEqual(await toPixels(fromPixels(device, image), { crop, format: 'RGB' }), [part]);
    const centre = { size: [5, 9], fit: { shorterSide: 9 } } as const;
    const middle = fromPixels(host, image, { crop: { ...crop, left: 5, width: 9 } });
    deepStrictEqual(await fromPixels(device, image, centre).read(), await middle.read());
    const grey = await fromPixels(device, image, { crop, channels: 'L' }).read();
    expectNear(grey, await fromPixels(host, part, { channels: 'L' }).read(), 1e-6, 'grey');
  },

  async 'a batch of any sizes and formats is its images in turn, and leaves no other tensor'(device) {
    const images = [ramp(20, 12, 3), ramp(20, 12, 3, 9), ramp(20, 12, 4), ramp(5, 9, 1), ramp(20, 12, 3, 1)];
    const options = { size: [6, 8], fit: 'letterbox', background: [1, 2, 3], layout: 'NHWC' } as const;
    const { tensors } = device.memory();
    const x = fromPixels(device, images, options);
    const pictures = await toPixels(x, { layout: 'NHWC', format: 'RGB' });
    deepStrictEqual([x.shape, device.memory().tensors], [[5, 6, 8, 3], tensors + 1]);
    const each = await Promise.all(images.map((image) => fromPixels(host, image, options).read()));
    expectNear(
      await x.read(),
      each.flatMap((values) => [...values]),
      1e-6,
      'the batch',
    );
    deepStrictEqual(
      pictures.map(({ data }) => data.buffer.byteLength),
      Array(5).fill(144),
    );
    deepStrictEqual([...pictures[3].data.subarray(0, 3)], [1, 2, 3]);
  },
};
