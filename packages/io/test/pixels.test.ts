import { createDevice, toFloat16 } from '@visionops/core';
import { fromPixels, loadSafetensors, type PixelOptions, pixelMapping, toPixels } from '@visionops/io';
import { expect, test } from 'vitest';
import { contents, expectClose, fixture, refusal, rejection } from './support.js';

const device = await createDevice();
const row = (width: number, ...bytes: number[]) => ({ data: Uint8Array.from(bytes), width, height: 1 });
const IMAGENET = { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] };
const BYTES = { std: 1 / 255 };

test("fromPixels is torchvision's ToTensor and Normalize, and its grey is Pillow's", async () => {
  const { rgb, normalized, grey } = loadSafetensors(device, fixture('pixels.safetensors'), {
    dtype: 'float32',
  });
  const image = { data: Uint8Array.from(await rgb.read()), height: rgb.shape[0], width: rgb.shape[1] };
  await expectClose(fromPixels(device, image, IMAGENET), normalized, 1e-6);
  expect([...(await toPixels(normalized, { ...IMAGENET, format: 'RGB' }))[0].data]).toEqual([...image.data]);
  const [{ data }] = await toPixels(fromPixels(device, image, { channels: 'L' }), { format: 'L' });
  expect([...data]).toEqual([...(await grey.read())]);
});

test.each<[PixelOptions, number[], number[], number[]]>([
  [{}, [1, 2, 3, 0, 5, 6, 7, 8], [1, 3, 1, 2], [1, 5, 2, 6, 3, 7]],
  [{ layout: 'NHWC' }, [1, 2, 3, 0, 5, 6, 7, 8], [1, 1, 2, 3], [1, 2, 3, 5, 6, 7]],
  [{ channels: 'BGRA' }, [1, 2, 3, 0, 5, 6, 7, 8], [1, 4, 1, 2], [3, 7, 2, 6, 1, 5, 0, 8]],
  [{ channels: 'rgba' }, [1, 2, 3, 4, 5, 6], [1, 4, 1, 2], [1, 4, 2, 5, 3, 6, 255, 255]],
  [{ format: 'BGR' }, [1, 2, 3, 4, 5, 6], [1, 3, 1, 2], [3, 6, 2, 5, 1, 4]],
  [{ format: 'BGR', channels: 'L' }, [0, 0, 100, 100, 0, 0], [1, 1, 1, 2], [29.9, 11.4]],
  [{}, [1, 2], [1, 3, 1, 2], [1, 2, 1, 2, 1, 2]],
  [{}, [1, 9, 2, 9], [1, 3, 1, 2], [1, 2, 1, 2, 1, 2]],
  [{ channels: 'BGR', mean: [1 / 255, 0, 0] }, [1, 2, 3, 4, 5, 6], [1, 3, 1, 2], [2, 5, 2, 5, 1, 4]],
])('fromPixels with %j of %j', async (options, bytes, shape, values) => {
  const x = fromPixels(device, row(2, ...bytes), { ...BYTES, ...options });
  expect(await contents(x)).toEqual(['float32', shape, values.map(Math.fround)]);
});

test.each<[PixelOptions, number[], number[], number[]]>([
  [{}, [1, 3, 1, 2], [1, 2, 3, 4, 5, 6], [1, 3, 5, 255, 2, 4, 6, 255]],
  [{ layout: 'NHWC', format: 'BGR' }, [1, 1, 2, 3], [1, 2, 3, 4, 5, 6], [3, 2, 1, 6, 5, 4]],
  [{}, [1, 1, 1, 1], [7], [7, 7, 7, 255]],
  [{}, [1, 2, 1, 1], [7, 9], [7, 7, 7, 9]],
  [{ channels: 'BGRA' }, [1, 4, 1, 1], [1, 2, 3, 4], [3, 2, 1, 4]],
  [{}, [1, 1, 1, 1], [NaN], [0, 0, 0, 255]],
  [{ format: 'L' }, [1, 1, 1, 6], [-1, 1.49, 1.51, 254.6, 256, Infinity], [0, 1, 2, 255, 255, 255]],
  [{ format: 'L' }, [1, 3, 1, 1], [1000, NaN, -1000], [76]],
  [{ format: 'L', std: 1 }, [1, 1, 1, 1], [0.5], [128]],
])('toPixels with %j of %j %j', async (options, shape, values, bytes) => {
  const [{ data }] = await toPixels(device.tensor(values, shape), { ...BYTES, ...options });
  expect(data).toEqual(Uint8ClampedArray.from(bytes));
});

test.each([
  ['float16', 'NCHW'],
  ['float32', 'NHWC'],
  ['float64', 'NCHW'],
] as const)('every byte of a batch survives %s in %s', async (dtype, layout) => {
  const ramp = Uint8ClampedArray.from({ length: 768 }, (_, i) => i % 256);
  const images = [ramp, ramp.toReversed()].map((data) => ({ data, width: 32, height: 8 }));
  const x = fromPixels(device, images, { ...IMAGENET, layout, dtype });
  expect(x.dtype).toBe(dtype);
  expect(await toPixels(x, { ...IMAGENET, layout, format: 'RGB' })).toEqual(images);
});

test('float16 pixels are rounded once', async () => {
  const x = fromPixels(device, row(1, 77), { channels: 'L', dtype: 'float16' });
  expect(await x.read()).toEqual(toFloat16([77 / 255]));
});

test.each<[RegExp, unknown, object?]>([
  [
    /^SHAPE_MISMATCH fromPixels: data must hold 1, 2, 3 or 4 bytes for each of 2 x 1 pixels, got 3/,
    row(2, 1, 2, 3),
  ],
  [/^SHAPE_MISMATCH .*4 \(RGBA\) bytes/, row(1, 1, 2, 3), { format: 'RGBA' }],
  [/^SHAPE_MISMATCH .*got 1$/, row(2 ** 40, 1)],
  [/^SHAPE_MISMATCH .*must all be 1 x 1, got one of 2 x 1/, [row(1, 1), row(2, 1, 2)]],
  [/^SHAPE_MISMATCH .*at least one image/, []],
  [
    /^INVALID_ARGUMENT .*data must be a Uint8Array.*got Float32Array/,
    { ...row(1), data: new Float32Array(4) },
  ],
  [/^INVALID_ARGUMENT .*data must be/, null],
  [/^INVALID_ARGUMENT .*decode a PNG or JPEG file first/, Buffer.from('PNG')],
  [/^INVALID_ARGUMENT .*width must be a positive integer, got 0.5/, row(0.5, 1)],
  [/^INVALID_OPTION .*std must be a positive number/, row(1, 1), { std: [1, 0, 1] }],
  [/^INVALID_OPTION .*mean must be a finite number/, row(1, 1), { mean: NaN }],
  [/^INVALID_OPTION .*one for each channel of RGBA/, row(1, 1), { ...IMAGENET, channels: 'RGBA' }],
  [
    /^SHAPE_MISMATCH .*a crop of 2 x 1 at left 1, top 0 leaves the image of 2 x 1/,
    row(2, 1, 2),
    { crop: { left: 1, top: 0, width: 2, height: 1 } },
  ],
  [
    /^INVALID_OPTION .*crop.left must be an integer/,
    row(1, 1),
    { crop: { x: 0, y: 0, width: 1, height: 1 } },
  ],
  [/^INVALID_OPTION .*crop must be \{ left, top, width, height \}/, row(1, 1), { crop: [0, 0, 1, 1] }],
  [/^INVALID_OPTION .*size must be an integer from 1/, row(1, 1), { size: [0, 4] }],
  [/^INVALID_OPTION .*size must be given with fit/, row(1, 1), { fit: 'cover' }],
  [/^INVALID_OPTION .*fit.shorterSide must be/, row(1, 1), { size: 2, fit: {} }],
  [/^INVALID_OPTION .*or \{ shorterSide \}/, row(1, 1), { size: 2, fit: { shorterSide: 2, maxSize: 3 } }],
  [/^INVALID_OPTION .*background must be an integer from 0 to 255/, row(1, 1), { background: 0.5 }],
  [
    /^INVALID_OPTION .*antialias must be true with mode 'bicubic'/,
    row(1, 1),
    { mode: 'bicubic', antialias: false },
  ],
  [
    /^INVALID_OPTION .*antialias must be true with like 'pillow'/,
    row(1, 1),
    { size: 2, like: 'pillow', antialias: false },
  ],
  [/^TOO_LARGE fromPixels: the tensor/, row(1, 1), { size: 2 ** 20 }],
])('fromPixels refuses: %s', (message, images, options) => {
  expect(refusal(() => fromPixels(device, images as never, options))).toMatch(message);
});

test.each<[RegExp, unknown, object?]>([
  [/^SHAPE_MISMATCH toPixels: tensor must have 1 to 4 channels, got 8 in NCHW/, device.zeros([1, 8, 8, 3])],
  [/^SHAPE_MISMATCH .*3 channels \(BGR\), got 1/, device.zeros([1, 1, 1, 1]), { channels: 'BGR' }],
  [/^SHAPE_MISMATCH .*4 dimensions/, device.zeros([3, 1, 1])],
  [/^SHAPE_MISMATCH .*must have a pixel/, device.zeros([2 ** 30, 3, 0, 1])],
  [/^DTYPE_MISMATCH /, device.zeros([1, 1, 1, 1], 'int32')],
  [
    /^SHAPE_MISMATCH .*leaves the image/,
    device.zeros([1, 1, 1, 1]),
    { crop: { left: 0, top: 1, width: 1, height: 1 } },
  ],
  [/^TOO_LARGE /, device.zeros([1, 1, 1, 1]), { size: 2 ** 20 }],
])('toPixels refuses: %s', async (message, tensor, options) => {
  expect(await rejection(toPixels(tensor as never, options))).toMatch(message);
});

test('the mapping of a letterbox takes boxes back to the picture, and clips them to it', () => {
  const { toImage, ...numbers } = pixelMapping(
    { width: 1920, height: 1080 },
    { size: 640, fit: 'letterbox' },
  );
  expect(numbers).toEqual({
    content: { left: 0, top: 140, width: 640, height: 360 },
    scale: { x: 3, y: 3 },
    offset: { x: 0, y: -420 },
  });
  expect(toImage(Float32Array.of(10, 150, 320, 320, -5, 0, 700, 639))).toEqual([
    30, 30, 960, 540, 0, 0, 1920, 1080,
  ]);
  expect(refusal(() => toImage([1, 2, 3]))).toMatch(/^SHAPE_MISMATCH toImage: .*pairs/);
  expect(
    refusal(() =>
      toImage([
        [1, 2],
        [3, 4],
      ] as never),
    ),
  ).toMatch(/^INVALID_ARGUMENT .*coordinates\[0\]/);
  expect(refusal(() => pixelMapping({ width: 0, height: 1 }))).toMatch(
    /^INVALID_ARGUMENT pixelMapping: .*width/,
  );
});

test.each<PixelOptions>([
  { size: [20, 31] },
  { size: 30, fit: 'letterbox' },
  { size: 30, fit: 'letterbox', align: 'top-left' },
  { size: [30, 20], fit: 'cover' },
  { size: 19, fit: { shorterSide: 25 }, crop: { left: 7, top: 3, width: 50, height: 33 } },
  { crop: { left: 20, top: 9, width: 30, height: 30 } },
])('the mapping of %j finds a spot of the tensor where the picture has it', async (options) => {
  const [width, height] = [64, 40];
  const glow = (i: number) =>
    255 * Math.exp(-(((i % width) + 0.5 - 34) ** 2 + (Math.floor(i / width) + 0.5 - 21) ** 2) / 18);
  const image = { data: new Uint8Array(width * height).map((_, i) => glow(i)), width, height };
  const x = fromPixels(device, image, { ...options, channels: 'L' });
  const [values, columns] = [[...(await x.read())], x.shape[3]];
  const mean = (of: (i: number) => number) =>
    values.reduce((sum, value, i) => sum + value * (of(i) + 0.5), 0) /
    values.reduce((sum, value) => sum + value);
  const spot = [mean((i) => i % columns), mean((i) => Math.floor(i / columns))];
  const { toImage, scale, offset } = pixelMapping(image, options);
  const expected = [34, 21].map((place) => expect.closeTo(place, 1));
  expect(toImage(spot)).toEqual(expected);
  expect([spot[0] * scale.x + offset.x, spot[1] * scale.y + offset.y]).toEqual(expected);
});
